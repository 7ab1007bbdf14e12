#pragma once

#include "ranks/busy_time.h"
#include "timeline/colouring.h"
#include "timeline/counter_plot.h"
#include "timeline/slice_filter.h"
#include "timeline/slice_row.h"

namespace opscope {

using SliceRowId = Id<struct SliceRowTag>;
using TrackId = Id<struct TrackTag>;

/// One labelled band of the timeline: a thread with its stacked rows, one packed lane, or a counter.
struct Track {
    /// It tells a track from the others by name, whatever the filter. It is the key of the lane or the counter, as
    /// `LaneKeys` gives it, and the part of that lane.
    using Key = std::pair<std::string, std::uint32_t>;

    DeviceId device;
    /// As it was recorded, and as it is shown.
    std::string name;
    std::string title;
    Key key;
    LaneId lane;
    /// In order of time.
    std::span<const InstantEvent> instants;
    IdRange<SliceRowId> rows;
    CounterId counter;
    std::optional<CounterPlot> plot;
};

/// The slices that pass a filter, laid out.
struct Timeline {
    IndexPtr index;
    /// None if all steps are shown.
    StepId step;
    /// The step was chosen to stand for the mean.
    bool isTypicalStep = false;
    Ticks start = 0;
    Ticks end = 0;
    /// The extent of the ops that are shown. It ends before it starts if there are none.
    Ticks opsStart = std::numeric_limits<Ticks>::max();
    Ticks opsEnd = 0;
    std::size_t sliceCount = 0;
    /// In the recording, shown or not.
    bool hasPythonFrames = false;
    /// Those of one device follow each other.
    Column<TrackId, Track> tracks;
    Column<SliceRowId, SliceRow> rows;
    Column<SliceRowId, TrackId> trackOf;
    /// For the one row that a rank folds to. It is empty unless several ranks have tracks.
    Column<RankId, RankActivity> activityOfRank;
    /// When any accelerator works, over the whole recording.
    IntervalSet deviceActivity{{}};
    Colouring colouring;
    /// None for a run that is not shown.
    Column<SliceId, SliceRowId> rowOf;

    const Profile& profile() const { return index->profile(); }
    bool shows(const Flow& flow) const { return rowOf[flow.from] && rowOf[flow.to]; }
};

/// What of `options` decides the slices that are drawn. A mean cannot be drawn, so a typical step takes its place; a
/// baseline and the order of rows play no part.
Options asDrawn(const Profile& profile, Options options);
/// Throws `UsageError` and `Cancelled`.
Timeline layOutTimeline(const IndexPtr& index, const Options& options, SliceFilter::Settings settings,
                        const Progress& progress);

} // namespace opscope
