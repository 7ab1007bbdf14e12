#pragma once

#include <cstdint>
#include <string_view>

namespace opscope {

/// Says how the memory view arranges the blocks that are alive.
enum class MemoryBy : std::uint8_t { Code, Scope, Op, Class };

/// The names of the rows for memory that no op holds.
inline constexpr std::string_view kBeforeRecordingRow = "(before the recording)";
inline constexpr std::string_view kOutsideOpsRow = "(outside any op)";

} // namespace opscope
