#include "timeline/timeline.h"

#include "base/text.h"
#include "timeline/packing.h"

#include <fmt/format.h>
#include <re2/re2.h>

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
    const std::string_view name = lane.name ? profile.strings[lane.name] : "lane";
    for (std::uint32_t row = first; row < timeline.rows.size(); ++row) {
        timeline.rows[SliceRowId(row)].buildLevels(profile.runs);
        if (row == first || (!lane.nests && row - first < kMostTracks))
            timeline.tracks.push_back(
                {lane.device, lane.nests ? std::string(name) : fmt::format("{} {}", name, row - first), {row, row}});
        ++timeline.tracks.back().rows.last;
        timeline.trackOf.emplace_back(timeline.tracks.size() - 1);
    }
}

template <class Test>
Highlight highlightWhere(const Timeline& timeline, const Progress& progress, Test test)
{
    const Runs& runs = timeline.profile().runs;
    Highlight highlight{{}, Column<SliceRowId, SliceRow>(timeline.rows.size())};
    for (const RunId run : runs.ids()) {
        progress.check();
        if (!test(run))
            continue;
        highlight.runs.push_back(run);
        if (const SliceRowId row = timeline.rowOf[run])
            highlight.rows[row].runs.push_back(run);
    }
    for (SliceRow& row : highlight.rows)
        row.buildLevels(runs);
    std::stable_sort(highlight.runs.begin(), highlight.runs.end(),
                     [&](RunId a, RunId b) { return runs.start[a] < runs.start[b]; });
    return highlight;
}

} // namespace

Options withDrawableStep(const Profile& profile, Options options)
{
    if (Period(profile, options.step).choice().kind == StepChoice::Kind::Mean && !profile.steps.empty())
        options.step = {StepChoice::Kind::One, profile.steps[typicalStep(profile)].number};
    return options;
}

std::vector<DeviceId> devicesInOrder(const Profile& profile)
{
    std::vector<DeviceId> order;
    for (const DeviceId device : profile.devices.ids())
        order.push_back(device);
    constexpr int kMostLanesAbove = 8;
    Column<DeviceId, int> laneCounts(profile.devices.size());
    for (const Lane& lane : profile.lanes)
        laneCounts[lane.device] += lane.runs.empty() ? 0 : 1;
    std::stable_sort(order.begin(), order.end(), [&](DeviceId first, DeviceId second) {
        const Device& a = profile.devices[first];
        const Device& b = profile.devices[second];
        const auto standing = [&](DeviceId id) {
            const Device& device = profile.devices[id];
            return device.accelerator                 ? 1
                   : device.role == DeviceRole::Other ? 3
                   : laneCounts[id] > kMostLanesAbove ? 2
                                                      : 0;
        };
        if (a.rank != b.rank)
            return text::naturalLess(profile.strings[a.rank], profile.strings[b.rank]);
        if (standing(first) != standing(second))
            return standing(first) < standing(second);
        if (a.accelerator != b.accelerator)
            return text::naturalLess(profile.strings[a.accelerator], profile.strings[b.accelerator]);
        return a.role < b.role;
    });
    return order;
}

Timeline layOutTimeline(const IndexPtr& index, const Options& options, SliceFilter::Settings settings,
                        const Progress& progress)
{
    const Profile& profile = index->profile();
    // The time range is marked on the timeline, not cut out of it; and the order of rows plays no part.
    Options drawn = withDrawableStep(profile, options);
    drawn.timeRange.reset();
    drawn.orderBy.clear();
    SliceFilter filter(selectRows(measureTree(index, View::Graph, drawn), drawn, progress), settings);

    Timeline timeline{index, filter.period().step(), drawn.step != options.step && profile.steps.size() > 1,
                      filter.start(), filter.end()};
    timeline.hasPythonFrames = std::count(profile.runs.kind.begin(), profile.runs.kind.end(), RunKind::PythonFrame) > 0;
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
            if (const Counter& counter = profile.counters[id]; !counter.samples.empty() && filter.shows(counter))
                timeline.tracks.push_back({device,
                                           std::string(profile.strings[counter.name]),
                                           {},
                                           id,
                                           CounterPlot(counter, timeline.start, timeline.end)});
        }
    }
    // Built here so that the first arrow does not stall whoever draws it.
    index->flows();
    return timeline;
}

Highlight highlightOps(const Timeline& timeline, const std::vector<OpId>& ops, const Progress& progress)
{
    const Runs& runs = timeline.profile().runs;
    Column<OpId, bool> wanted(timeline.profile().ops.size());
    for (const OpId op : ops)
        wanted[op] = true;
    return highlightWhere(timeline, progress, [&](RunId run) { return runs.isSummed(run) && wanted[runs.op[run]]; });
}

Highlight highlightText(const Timeline& timeline, std::string_view text, const Progress& progress)
{
    const Profile& profile = timeline.profile();
    RE2::Options literal(RE2::Quiet);
    literal.set_literal(true);
    literal.set_case_sensitive(false);
    const RE2 regex(text, literal);
    Memo<StringId, bool> strings;
    Memo<OpId, bool> opNames;
    const auto stringHolds = [&](StringId id) {
        return id && strings.get(id, [&] { return RE2::PartialMatch(profile.strings[id], regex); });
    };
    const auto opNameHolds = [&](OpId op) {
        return opNames.get(op, [&] { return RE2::PartialMatch(profile.name(op), regex); });
    };
    return highlightWhere(timeline, progress, [&](RunId run) {
        const OpId op = profile.runs.op[run];
        const StringId name = profile.runs.name[run];
        return !profile.deviceOf(run).redundant &&
               (stringHolds(name) || (op && (stringHolds(profile.ops[op].type) || (!name && opNameHolds(op)))));
    });
}

} // namespace opscope
