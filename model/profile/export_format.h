#pragma once

#include <cstdint>
#include <string_view>

namespace opscope {

/// What the writer and the reader of a timeline export must agree on. docs/formats.md describes the tables.
inline constexpr std::int64_t kExportVersion = 1;

/// The same for a digest, whose fields are in proto/digest.proto.
inline constexpr std::string_view kDigestOpening = "opscope digest\n";
inline constexpr std::int64_t kDigestVersion = 1;

} // namespace opscope
