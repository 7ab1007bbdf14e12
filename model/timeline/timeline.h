#pragma once

#include "ranks/busy_time.h"
#include "timeline/colouring.h"
#include "timeline/counter_plot.h"
#include "timeline/idle_gaps.h"
#include "timeline/slice_filter.h"
#include "timeline/slice_row.h"

namespace opscope {

using SliceRowId = Id<struct SliceRowTag>;
using TrackId = Id<struct TrackTag>;

/// A track is one labelled band of the timeline. It shows a thread or a stream with its stacked rows, one packed row of
/// an executor, or a counter.
struct Track {
    /// A key tells a track from the others by name, whatever the filter. It holds the key of the lane or the counter,
    /// as `LaneKeys` gives it, and the number of the track's part of that lane.
    using Key = std::pair<std::string, std::uint32_t>;

    DeviceId device;
    /// `name` is what the recording calls the track, and `title` is what people see.
    std::string name;
    std::string title;
    Key key;
    LaneId lane;
    /// The instants are in order of time.
    std::span<const InstantEvent> instants;
    IdRange<SliceRowId> rows;
    /// The first track of an accelerator's kernels has the gaps in which none of its streams works, in order of time.
    std::span<const ExplainedGap> gaps;
    CounterId counter;
    std::optional<CounterPlot> plot;
};

/// Holds the slices that pass a filter, laid out in tracks and rows.
struct Timeline {
    IndexPtr index;
    /// The step is none if the timeline is not limited to one step.
    StepId step;
    /// The step was chosen to stand for the mean.
    bool isTypicalStep = false;
    Ticks start = 0;
    Ticks end = 0;
    /// This much time before `end` is empty. It makes room for a longer baseline on the same axis.
    Ticks spareTicks = 0;
    /// The view opens on this interval. That is a typical step if several are drawn, which `homeStep` then names.
    Interval home;
    StepId homeStep;
    /// The ops that are shown lie from `opsStart` to `opsEnd`. That interval ends before it starts if there are none.
    Ticks opsStart = std::numeric_limits<Ticks>::max();
    Ticks opsEnd = 0;
    std::size_t sliceCount = 0;
    /// The recording has Python frames, whether they are shown or not.
    bool hasPythonFrames = false;
    bool isBrief = false;
    /// The tracks of one device follow each other.
    Column<TrackId, Track> tracks;
    Column<SliceRowId, SliceRow> rows;
    Column<SliceRowId, TrackId> trackOf;
    /// A folded rank is drawn as one row of its activity. The column is empty unless several ranks have tracks.
    Column<RankId, RankActivity> activityOfRank;
    /// These are the intervals of the whole recording in which any accelerator works.
    IntervalSet deviceActivity{{}};
    /// The colouring belongs to `index`.
    const Colouring* colouring = nullptr;
    std::shared_ptr<const IdleGaps> idleGaps;
    /// Each slice has its row here, or none if it is not shown.
    Column<SliceId, SliceRowId> rowOf;

    const Profile& profile() const { return index->profile(); }
    Ticks recordedEnd() const { return end - spareTicks; }
    /// A library's frame is mere structure, unless an accelerator waits for it.
    Hue hueOf(SliceId slice) const;
    bool shows(const Flow& flow) const { return rowOf[flow.from] && rowOf[flow.to]; }
};

/// Returns the part of `options` that decides which slices are drawn. A mean cannot be drawn, so a typical step takes
/// its place. A baseline and the order of rows play no part.
Options asDrawn(const Profile& profile, Options options);
/// Lays out the slices and counters that the options and the settings let through. Throws `UsageError` and `Cancelled`.
Timeline layOutTimeline(const IndexPtr& index, const Options& options, SliceFilter::Settings settings,
                        const Progress& progress);

} // namespace opscope
