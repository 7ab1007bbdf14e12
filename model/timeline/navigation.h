#pragma once

#include "timeline/timeline.h"

/// Where a key or a command leads on the timeline.
namespace opscope {

enum class Direction : std::int8_t { Back = -1, Forward = 1 };

/// These three start from a slice that is shown, and give none if there is nowhere to go.
SliceId besideInRow(const Timeline& timeline, SliceId slice, Direction direction);
/// `row` is the one that is drawn above the slice, if `direction` is back, or else below it.
SliceId inNextRow(const Timeline& timeline, SliceId slice, SliceRowId row, Direction direction);
/// Back leads to the input that arrived last, which is what the slice waited for; forward to the first consumer.
SliceId alongArrow(const Timeline& timeline, SliceId slice, Direction direction);

/// The longest of the runs, or of the op's, among those shown, else among all.
SliceId longestOf(const Timeline& timeline, std::span<const SliceId> candidates);
SliceId longestSliceOf(const Timeline& timeline, OpId op);
/// The track of `preferred` if it is shown; else of the counter that gets highest, among those that know who holds
/// their memory if any does. None without counters.
TrackId peakTrack(const Timeline& timeline, CounterId preferred);
/// The match next to `current` if that is one, else next to `time`. Goes round at the ends; `matches` are by start.
SliceId nextMatch(const Slices& slices, const std::vector<SliceId>& matches, SliceId current, Ticks time,
                  Direction direction);

} // namespace opscope
