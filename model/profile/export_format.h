#pragma once

#include <cstdint>
#include <string_view>

namespace opscope {

/// The version of a timeline export, on which its writer and reader must agree. docs/stored-formats.md describes it.
inline constexpr std::int64_t kExportVersion = 1;
/// An export's tables hold this value in place of an absent number, such as that of a row, a step or a time.
inline constexpr std::int64_t kAbsentInExport = -1;

/// A digest's writer and reader must agree on its first bytes and its version. Its fields are in proto/digest.proto.
inline constexpr std::string_view kDigestOpening = "opscope digest\n";
inline constexpr std::int64_t kDigestVersion = 1;

} // namespace opscope
