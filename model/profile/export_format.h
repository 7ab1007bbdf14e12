#pragma once

#include <cstdint>

namespace opscope {

/// What the writer and the reader of a timeline export must agree on. docs/formats.md describes the tables.
inline constexpr std::int64_t kExportVersion = 1;

/// Whether an op computes a gradient, and if so whether its stack is that of the forward code. Exports store the value.
enum class Gradient : std::uint8_t { No = 0, OwnStack = 1, ForwardStack = 2 };

} // namespace opscope
