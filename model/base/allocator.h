#pragma once

namespace opscope {

/// Tunes the allocator for large loads and repeated queries, on a system that allows it. Call it once, at the start of
/// the program.
void tuneAllocator();

} // namespace opscope
