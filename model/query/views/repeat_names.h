#pragma once

#include <span>
#include <string>

/// These functions say which names differ only in a number, as `Block_0` and `Block_1` do.
namespace opscope {

/// Returns what is left of a scope's name without its numbers, which is the same for all repeats. The result is empty
/// for a name whose numbers are no count, such as `aten::log2`.
std::string patternOfRepeats(std::string_view name);

/// Returns one name for several with the same pattern. It has `*` for each number in which they differ.
std::string nameOfRepeats(std::span<const std::string> names);

} // namespace opscope
