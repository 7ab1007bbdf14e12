#pragma once

#include <cstddef>

/// Gives hints to the system's management of memory. A system that takes no such hints gets none.
namespace opscope {

/// Tunes the allocator for large loads and repeated queries. Call it once, at the start of the program.
void tuneAllocator();

/// Asks for a large block in pages of 2 MB. Taking it 4 KB at a time is a tenth of the time of a large load.
void askForHugePages(void* block, std::size_t bytes);

} // namespace opscope
