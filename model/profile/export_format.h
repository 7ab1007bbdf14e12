#pragma once

#include <cstdint>

namespace opscope {

/// What the writer and the reader of a timeline export must agree on. docs/formats.md describes the tables.
inline constexpr std::int64_t kExportVersion = 1;

} // namespace opscope
