#include "timeline/timeline.h"

#include "profile/device_order.h"
#include "profile/flow_index.h"
#include "ranks/job.h"
#include "steps/step_times.h"
#include "timeline/lane_keys.h"
#include "timeline/lane_titles.h"
#include "timeline/packing.h"

#include <algorithm>
#include <fmt/format.h>

namespace opscope {
namespace {

std::span<const InstantEvent> instantsOn(const Timeline& timeline, LaneId lane)
{
    const std::vector<InstantEvent>& all = *timeline.profile().instants;
    return {std::ranges::lower_bound(all, InstantEvent{timeline.start, lane}.order(), {}, &InstantEvent::order),
            std::ranges::upper_bound(all, InstantEvent{timeline.end, lane}.order(), {}, &InstantEvent::order)};
}

/// Puts the slices of the lane that `isWanted` passes on new rows, and returns those rows.
template <class Test>
IdRange<SliceRowId> addRows(Timeline& timeline, const Lane& lane, const Progress& progress, Test isWanted)
{
    const Slices& slices = timeline.profile().slices;
    const auto first = static_cast<std::uint32_t>(timeline.rows.size());
    Stacker stacker;
    FirstFit firstFit;
    for (const SliceId slice : lane.slices) {
        progress.check();
        if (!isWanted(slice))
            continue;
        const Ticks start = slices.start[slice];
        const Ticks end = slices.end(slice);
        const SliceRowId row(first + (lane.nests ? stacker.place(start, end) : firstFit.place(start, end)));
        timeline.rows.grownTo(row).slices.push_back(slice);
        timeline.rowOf[slice] = row;
        ++timeline.sliceCount;
        if (slices.isSummed(slice)) {
            timeline.opsStart = std::min(timeline.opsStart, start);
            timeline.opsEnd = std::max(timeline.opsEnd, end);
        }
    }
    const IdRange<SliceRowId> added{first, static_cast<std::uint32_t>(timeline.rows.size())};
    for (const SliceRowId row : added)
        timeline.rows[row].buildLevels(slices);
    return added;
}

void addTrack(Timeline& timeline, Track track)
{
    timeline.trackOf.resize(timeline.trackOf.size() + track.rows.size(), TrackId(timeline.tracks.size()));
    timeline.tracks.push_back(std::move(track));
}

void addLane(Timeline& timeline, const TitledLane& titled, SliceFilter& filter, const Progress& progress)
{
    // An executor gets a track for each packed row, up to this many. The last track takes all the remaining rows.
    constexpr std::uint32_t kMostTracks = 64;
    constexpr std::uint32_t kAnnotationsPart = kMostTracks;
    const Profile& profile = timeline.profile();
    const Lane& lane = profile.lanes[titled.id];
    const auto trackFor = [&](std::uint32_t part, std::string name, std::string title, IdRange<SliceRowId> rows) {
        return Track{.device = lane.device,
                     .name = std::move(name),
                     .title = std::move(title),
                     .key = {laneKeysOf(*timeline.index).lanes[titled.id], part},
                     .lane = titled.id,
                     .rows = rows};
    };

    // A stream's annotations get a track of their own, below its kernels, which they would push down to varying rows.
    const auto kinds = std::span(*profile.slices.kind).subspan(lane.slices.first, lane.slices.size());
    const bool isStream = lane.nests && std::ranges::find(kinds, SliceKind::Accelerator) != kinds.end();
    const auto isAnnotation = [&](SliceId slice) { return isStream && !profile.slices.isSummed(slice); };
    const auto isShown = [&](SliceId slice) {
        return filter.shows(slice) || (filter.showsCulprits() && timeline.idleGaps->isCulprit(slice) &&
                                       filter.isInPeriod(slice) && filter.showsInstants(lane.device));
    };
    const auto rows =
        addRows(timeline, lane, progress, [&](SliceId slice) { return !isAnnotation(slice) && isShown(slice); });
    if (lane.nests) {
        Track thread = trackFor(0, rowName(profile, lane, 0), titled.title, rows);
        if (filter.showsInstants(lane.device))
            thread.instants = instantsOn(timeline, titled.id);
        // PyTorch notes its own start and end on lanes that hold nothing else.
        const bool isOnlyForInstants =
            lane.slices.empty() && !(profile.runsPython && profile.devices[lane.device].role == DeviceRole::Other);
        if (!rows.empty() || (isOnlyForInstants && !thread.instants.empty()))
            addTrack(timeline, std::move(thread));
        const auto isShownAnnotation = [&](SliceId slice) { return isAnnotation(slice) && filter.shows(slice); };
        const auto annotations =
            isStream ? addRows(timeline, lane, progress, isShownAnnotation) : IdRange<SliceRowId>();
        if (!annotations.empty())
            addTrack(timeline, trackFor(kAnnotationsPart, "annotations of " + rowName(profile, lane, 0),
                                        titled.title + " annotations", annotations));
        return;
    }
    for (std::uint32_t part = 0; part < std::min<std::size_t>(rows.size(), kMostTracks); ++part) {
        const std::uint32_t last = part + 1 == kMostTracks ? rows.last : rows.first + part + 1;
        addTrack(timeline, trackFor(part, rowName(profile, lane, part), fmt::format("{} {}", titled.title, part),
                                    {rows.first + part, last}));
    }
}

/// Returns the devices with each rank's accelerators before its host, since a deep stack would push them out of sight.
std::vector<DeviceId> devicesFromTheTop(const Profile& profile)
{
    std::vector<DeviceId> devices = devicesInOrder(profile);
    for (auto first = devices.begin(); first != devices.end();) {
        const RankId rank = profile.devices[*first].rank;
        const auto last =
            std::find_if(first, devices.end(), [&](DeviceId id) { return profile.devices[id].rank != rank; });
        std::stable_partition(first, last,
                              [&](DeviceId id) { return profile.devices[id].role == DeviceRole::Execution; });
        first = last;
    }
    return devices;
}

void addCounter(Timeline& timeline, CounterId id)
{
    const Counter& counter = timeline.profile().counters[id];
    Track track{counter.device, std::string(timeline.profile().strings[counter.name])};
    track.title = track.name;
    track.key = {laneKeysOf(*timeline.index).counters[id], 0};
    track.counter = id;
    track.plot = CounterPlot(counter, timeline.start, timeline.end);
    timeline.tracks.push_back(std::move(track));
}

void placeIdleGaps(Timeline& timeline)
{
    std::set<StringId> done;
    for (Track& track : timeline.tracks) {
        const Device& device = timeline.profile().devices[track.device];
        const auto gaps = timeline.idleGaps->ofAccelerator.find(device.accelerator);
        if (gaps != timeline.idleGaps->ofAccelerator.end() && device.role == DeviceRole::Execution &&
            !track.rows.empty() && done.insert(device.accelerator).second)
            track.gaps = gaps->second;
    }
}

void chooseHome(Timeline& timeline, StepChoice steps)
{
    const Profile& profile = timeline.profile();
    timeline.home = {timeline.start, timeline.end};
    if (!timeline.step && steps.kind == StepChoice::Kind::Steady)
        timeline.homeStep = typicalStep(profile, true);
    // A profiler may run for seconds before the few milliseconds that matter.
    const bool opsAreASliver =
        timeline.opsStart < timeline.opsEnd && timeline.opsEnd - timeline.opsStart < timeline.home.length() / 4;
    if (timeline.homeStep && profile.steps[timeline.homeStep].window.length() > 0)
        timeline.home = profile.steps[timeline.homeStep].window;
    else if (opsAreASliver)
        timeline.home = {timeline.opsStart, timeline.opsEnd};
}

IntervalSet deviceActivityOf(const Slices& slices)
{
    Intervals busy;
    for (const SliceId slice : slices.ids()) {
        if (slices.kind[slice] == SliceKind::Accelerator)
            busy.push_back({slices.start[slice], slices.end(slice)});
    }
    return IntervalSet(std::move(busy));
}

} // namespace

Hue Timeline::hueOf(SliceId slice) const
{
    const Hue hue = colouring->hueOf(slice);
    return hue == Hue::Structure && profile().frameOf(slice) && idleGaps->isCulprit(slice) ? Hue::Python : hue;
}

Options asDrawn(const Profile& profile, Options options)
{
    // A trace opens on its steady step, and its timeline should still show all that was recorded.
    if (options.step.kind == StepChoice::Kind::Steady)
        options.step = {};
    if (Period(profile, options.step).choice().isMean() && !profile.steps.empty())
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
    timeline.isTypicalStep = timeline.step && drawn.step != options.step && profile.steps.size() > 1;
    timeline.isBrief = settings.isBrief;
    timeline.start = filter.start();
    timeline.end = filter.end();
    timeline.hasPythonFrames = profile.slices.any(SliceKind::PythonFrame);
    timeline.idleGaps = idleGapsOf(*index, options.step, progress);
    timeline.rowOf.resize(profile.slices.size());
    Column<DeviceId, std::vector<LaneId>> lanesOf(profile.devices.size());
    for (const LaneId lane : profile.lanes.ids())
        lanesOf[profile.lanes[lane].device].push_back(lane);
    Column<DeviceId, std::vector<CounterId>> countersOf(profile.devices.size());
    for (const CounterId counter : profile.counters.ids())
        countersOf[profile.counters[counter].device].push_back(counter);
    for (const DeviceId device : devicesFromTheTop(profile)) {
        if (!filter.shows(device))
            continue;
        for (const TitledLane& lane : titledLanes(profile, lanesOf[device]))
            addLane(timeline, lane, filter, progress);
        for (const CounterId id : countersOf[device]) {
            if (!profile.counters[id].samples.empty() && filter.shows(profile.counters[id]))
                addCounter(timeline, id);
        }
    }
    placeIdleGaps(timeline);
    chooseHome(timeline, options.step);
    const auto rankOf = [&](const Track& track) { return profile.devices[track.device].rank; };
    if (!timeline.tracks.empty() && rankOf(timeline.tracks.front()) != rankOf(timeline.tracks.back()))
        timeline.activityOfRank = activityOfRanks(profile);
    timeline.deviceActivity = deviceActivityOf(profile.slices);
    timeline.colouring = &colouringOf(*index);
    // The flows and the job are built here, so that the first selection does not stall the thread that draws its arrows
    // and its partners.
    flowsOf(*index);
    jobOf(*index);
    return timeline;
}

} // namespace opscope
