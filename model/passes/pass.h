#pragma once

#include "base/progress.h"

#include <functional>
#include <vector>

namespace opscope {

/// The parts of a recording that a pass can read or write. They combine with `|`. Any pass may add notes.
namespace part {
using Set = std::uint32_t;
inline constexpr Set kNothing = 0;
/// The starts and durations of slices, and the clock. Moving slices to other ids writes `kEverything`.
inline constexpr Set kTimes = 1U << 0U;
inline constexpr Set kSelfTimes = 1U << 1U;
inline constexpr Set kParents = 1U << 2U;
inline constexpr Set kLaunchers = 1U << 3U;
/// The ops with their paths and stacks, and each slice's op and kind.
inline constexpr Set kOps = 1U << 4U;
inline constexpr Set kFrames = 1U << 5U;
/// The side tables, and each slice's rows in them.
inline constexpr Set kDetails = 1U << 6U;
inline constexpr Set kKindsOfWork = 1U << 7U;
/// The table of steps, and each slice's step.
inline constexpr Set kSteps = 1U << 8U;
inline constexpr Set kRanks = 1U << 9U;
/// The counters with their blocks of memory, and the records of ops.
inline constexpr Set kCounters = 1U << 10U;
/// The pool of strings, and what a reader has remembered about each of them.
inline constexpr Set kStrings = 1U << 11U;
/// The devices. The lanes are no part of their own, since only a pass that writes `kEverything` changes them.
inline constexpr Set kDevices = 1U << 12U;
/// The arguments and marks of the events that are being mapped.
inline constexpr Set kFacts = 1U << 13U;
/// What one pass of a list leaves for a later one, outside the profile.
inline constexpr Set kHandedOver = 1U << 14U;
inline constexpr Set kEverything = ~kNothing;
} // namespace part

/// One step in completing a recording. It may also read all that it writes.
struct Pass {
    std::function<void()> run;
    part::Set reads = part::kEverything;
    part::Set writes = part::kEverything;
};

/// Has the effect of running the passes in order. For a recording of many slices, each starts as soon as those earlier
/// ones have ended that write what it uses, or that read what it writes. Throws what the first to fail in that order
/// threw, or `Cancelled`.
void runPasses(const std::vector<Pass>& passes, std::size_t sliceCount, const Progress& progress);

} // namespace opscope
