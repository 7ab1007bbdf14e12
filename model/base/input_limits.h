#pragma once

#include "base/wide.h"

#include <cstddef>
#include <cstdint>
#include <string_view>

/// Input may not exceed these limits. Each is far above any real file, and docs/damaged-files.md lists them for users.
namespace opscope::limits {

inline constexpr std::size_t kMegabyte = std::size_t{1} << 20;

/// The most levels of brackets in JSON, and of messages in protobuf text.
inline constexpr int kNesting = 200;
/// The most levels in a name scope. Regexes see full names, so their cost grows with the square of the depth.
inline constexpr std::uint32_t kScopeDepth = 10'000;
inline constexpr std::size_t kStringBytes = 16 * kMegabyte;
/// The largest size of one JSON event, or of the text around the events.
inline constexpr std::size_t kJsonValueBytes = 128 * kMegabyte;
/// The largest size of one protobuf field, and of any file after unpacking.
inline constexpr std::uint64_t kUnpackedBytes = std::uint64_t{256} << 30;
/// The largest size of a protobuf message in text or JSON form, which protobuf parses in one piece.
inline constexpr std::size_t kTextMessageBytes = 2000 * kMegabyte;
/// A packed file may expand by this factor at most, once it has produced `kFreeExpansionBytes`.
inline constexpr std::uint64_t kExpansionRatio = 500;
inline constexpr std::uint64_t kFreeExpansionBytes = 64 * kMegabyte;
/// The most compressions and archives that may lie one inside the other.
inline constexpr std::size_t kPackingLayers = 8;
/// The most devices in a memory snapshot, or in a TensorFlow 1 recording, where each is compared with all others.
inline constexpr std::size_t kDevices = 4096;
/// The most devices, or tags, of one op. A set grows a member at a time, and every smaller set on the way is kept.
inline constexpr std::size_t kSetMembers = 4096;

/// The largest size of a checkpoint's index, and of a name in it that is looked for in the graph.
inline constexpr std::size_t kCheckpointIndexBytes = 256 * kMegabyte;
inline constexpr std::size_t kVariableNameBytes = 4096;

/// The flops that are counted for slices add up to this at most. Those that ops state must fit beside them.
inline constexpr std::int64_t kFlopsOfSlices = 4'000'000'000'000'000'000;

/// An op has up to one tensor arrow for each input of each of its slices. If all ops together would have more than
/// `kArrows`, plus `kArrowsPerSlice` for each slice of the profile, no tensor arrow is drawn.
inline constexpr std::uint64_t kArrows = 4'000'000;
inline constexpr std::uint64_t kArrowsPerSlice = 16;

/// When its limit is passed, each function below throws a `FileError` that names the limit.
void checkStringLength(std::size_t bytes);
void checkNesting(std::size_t depth);
void checkScopeDepth(std::uint32_t levels);
void checkFieldLength(std::uint64_t bytes);
/// Checks that `sum` fits 63 bits. `what` is the plural of what was summed, for the message.
void checkSum(Wide sum, std::string_view what);
void addBytes(std::int64_t& sum, std::int64_t bytes);

} // namespace opscope::limits
