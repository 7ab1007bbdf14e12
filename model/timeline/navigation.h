#pragma once

#include "timeline/timeline.h"

/// This file finds where a key or a command leads on the timeline.
namespace opscope {

enum class Direction : std::int8_t { Back = -1, Forward = 1 };

/// Returns the slice before or after `slice` in its row, or none at the end of the row. `slice` must be shown.
SliceId besideInRow(const Timeline& timeline, SliceId slice, Direction direction);
/// Returns the slice in `row` that is nearest to `slice`, or none if there is no row or it is empty. `row` is the one
/// that is drawn above the slice if `direction` is back, and otherwise the one below it. `slice` must be shown.
SliceId inNextRow(const Timeline& timeline, SliceId slice, SliceRowId row, Direction direction);
/// Returns the slice at the other end of an arrow, or none if no arrow is shown. Back leads to the input that arrived
/// last, which is what the slice waited for. Forward leads to the first consumer. `slice` must be shown.
SliceId alongArrow(const Timeline& timeline, SliceId slice, Direction direction);

/// `longestOf` returns the longest of the candidates, and `longestSliceOf` the longest of the op's slices. Both prefer
/// a slice that is shown to any that is not.
SliceId longestOf(const Timeline& timeline, std::span<const SliceId> candidates);
SliceId longestSliceOf(const Timeline& timeline, OpId op);
/// Returns the track of `preferred` if it is shown, and otherwise that of the counter with the highest peak. Counters
/// that know who holds their memory come before those that do not. The result is none if no counter is shown.
TrackId peakTrack(const Timeline& timeline, CounterId preferred);
/// Returns the slice of `matches` that is next to `current`, or next to `time` if `current` is not among them. The
/// search wraps round at the ends. `matches` must be sorted by start.
SliceId nextMatch(const Slices& slices, const std::vector<SliceId>& matches, SliceId current, Ticks time,
                  Direction direction);

} // namespace opscope
