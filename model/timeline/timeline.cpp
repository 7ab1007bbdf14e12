#include "timeline/timeline.h"

#include "profile/device_order.h"
#include "timeline/packing.h"

#include <algorithm>

namespace opscope {
namespace {

void addLane(Timeline& timeline, const Lane& lane, SliceFilter& filter, const Progress& progress)
{
    // A pool gets a track for each packed row, up to this many; the last takes all the rest.
    constexpr std::uint32_t kMostTracks = 64;
    const Profile& profile = timeline.profile();
    const auto first = static_cast<std::uint32_t>(timeline.rows.size());
    Stacker stacker;
    FirstFit firstFit;
    for (const RunId run : lane.runs) {
        progress.check();
        if (!filter.shows(run))
            continue;
        const Ticks start = profile.runs.start[run];
        const Ticks end = profile.runs.end(run);
        const SliceRowId row(first + (lane.nests ? stacker.place(start, end) : firstFit.place(start, end)));
        timeline.rows.grownTo(row).runs.push_back(run);
        timeline.rowOf[run] = row;
        ++timeline.sliceCount;
        if (profile.runs.isSummed(run)) {
            timeline.opsStart = std::min(timeline.opsStart, start);
            timeline.opsEnd = std::max(timeline.opsEnd, end);
        }
    }

    for (std::uint32_t row = first; row < timeline.rows.size(); ++row) {
        timeline.rows[SliceRowId(row)].buildLevels(profile.runs);
        if (row == first || (!lane.nests && row - first < kMostTracks))
            timeline.tracks.push_back({lane.device, rowName(profile, lane, row - first), {row, row}});
        ++timeline.tracks.back().rows.last;
        timeline.trackOf.emplace_back(timeline.tracks.size() - 1);
    }
}

} // namespace

Options asDrawn(const Profile& profile, Options options)
{
    if (Period(profile, options.step).choice().kind == StepChoice::Kind::Mean && !profile.steps.empty())
        options.step = {StepChoice::Kind::One, profile.steps[typicalStep(profile)].number};
    options.baselineStep = {};
    options.baselineAccountTypes.clear();
    options.orderBy.clear();
    options.whatIfs.clear();
    options.select = Options().select;
    return options;
}

Timeline layOutTimeline(const IndexPtr& index, const Options& options, SliceFilter::Settings settings,
                        const Progress& progress)
{
    const Profile& profile = index->profile();
    // The time range is marked on the timeline, not cut out of it.
    Options drawn = asDrawn(profile, options);
    drawn.timeRange.reset();
    SliceFilter filter(selectRows(measureTree(index, &kGraphView, drawn, progress), drawn, progress), settings);

    Timeline timeline;
    timeline.index = index;
    timeline.step = filter.period().step();
    timeline.isTypicalStep = drawn.step != options.step && profile.steps.size() > 1;
    timeline.start = filter.start();
    timeline.end = filter.end();
    timeline.hasPythonFrames = profile.runs.any(RunKind::PythonFrame);
    timeline.rowOf.resize(profile.runs.size());
    Column<DeviceId, std::vector<LaneId>> lanesOf(profile.devices.size());
    for (const LaneId lane : profile.lanes.ids())
        lanesOf[profile.lanes[lane].device].push_back(lane);
    Column<DeviceId, std::vector<CounterId>> countersOf(profile.devices.size());
    for (const CounterId counter : profile.counters.ids())
        countersOf[profile.counters[counter].device].push_back(counter);
    for (const DeviceId device : devicesInOrder(profile)) {
        if (!filter.shows(device))
            continue;
        for (const LaneId lane : lanesOf[device])
            addLane(timeline, profile.lanes[lane], filter, progress);
        for (const CounterId id : countersOf[device]) {
            const Counter& counter = profile.counters[id];
            if (counter.samples.empty() || !filter.shows(counter))
                continue;
            Track track{device, std::string(profile.strings[counter.name])};
            track.counter = id;
            track.plot = CounterPlot(counter, timeline.start, timeline.end);
            timeline.tracks.push_back(std::move(track));
        }
    }
    const auto rankOf = [&](const Track& track) { return profile.devices[track.device].rank; };
    if (!timeline.tracks.empty() && rankOf(timeline.tracks.front()) != rankOf(timeline.tracks.back()))
        timeline.activityOfRank = activityOfRanks(profile);
    // Built here so that the first selection does not stall whoever draws its arrows and its partners.
    index->flows();
    index->job();
    return timeline;
}

} // namespace opscope
