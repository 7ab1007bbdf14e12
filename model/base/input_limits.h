#pragma once

#include "base/wide.h"

#include <cstddef>
#include <cstdint>
#include <string_view>

/// What input may not exceed. Each is far above any real file; docs/formats.md states them for users.
namespace opscope::limits {

inline constexpr std::size_t kMegabyte = std::size_t{1} << 20;

/// Levels of brackets in JSON, and of messages in protobuf text.
inline constexpr int kNesting = 200;
/// Levels in a name scope. Regexes see full names, so their cost grows with the square of this.
inline constexpr std::uint32_t kScopeDepth = 10'000;
inline constexpr std::size_t kStringBytes = 16 * kMegabyte;
/// One JSON event, or the text around the events.
inline constexpr std::size_t kJsonValueBytes = 128 * kMegabyte;
/// One protobuf field, and any file after unpacking.
inline constexpr std::uint64_t kUnpackedBytes = std::uint64_t{256} << 30;
/// Text and JSON forms of protobuf messages, which protobuf parses in one piece.
inline constexpr std::size_t kTextMessageBytes = 2000 * kMegabyte;
/// A packed file may expand by this factor at most, once it has produced `kFreeExpansionBytes`.
inline constexpr std::uint64_t kExpansionRatio = 500;
inline constexpr std::uint64_t kFreeExpansionBytes = 64 * kMegabyte;
/// Compressions and archives, one inside the other.
inline constexpr std::size_t kPackingLayers = 8;
/// Of a TensorFlow 1 recording, where each is compared with all others.
inline constexpr std::size_t kDevices = 4096;
/// The devices, or the tags, of one op. Every set on the way to a large one is kept.
inline constexpr std::size_t kSetMembers = 4096;

/// Arrows along tensors number an op's inputs times its runs. Past this many, and `kArrowsPerSlice`, none is drawn.
inline constexpr std::uint64_t kArrows = 4'000'000;
inline constexpr std::uint64_t kArrowsPerSlice = 16;

/// Each of these throws a `FileError` that names its limit.
void checkStringLength(std::size_t bytes);
void checkNesting(std::size_t depth);
void checkScopeDepth(std::uint32_t levels);
void checkFieldLength(std::uint64_t bytes);
/// `what` is the plural of what was summed.
void checkSum(Wide sum, std::string_view what);
void addBytes(std::int64_t& sum, std::int64_t bytes);

} // namespace opscope::limits
