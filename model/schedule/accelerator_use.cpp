#include "schedule/accelerator_use.h"

#include "profile/device_order.h"
#include "profile/self_time.h"

#include <algorithm>
#include <map>
#include <set>

namespace opscope {
namespace {

Intervals withAdded(const Intervals& a, const Intervals& b)
{
    Intervals both(a.size() + b.size());
    std::merge(a.begin(), a.end(), b.begin(), b.end(), both.begin(),
               [](const Interval& x, const Interval& y) { return x.start < y.start; });
    return unionOf(std::move(both));
}

/// The parts of the windows between the busy stretches. Each stretch makes at most two; `mostOthers` bounds the
/// further ones, which are windows with no work at all.
std::vector<Gap> gapsIn(const Windows& windows, const Intervals& busy, const Runs& runs, std::vector<RunId> work,
                        std::size_t mostOthers)
{
    std::stable_sort(work.begin(), work.end(), [&](RunId a, RunId b) { return runs.start[a] < runs.start[b]; });
    std::vector<Gap> gaps;
    const auto addHole = [&](Interval hole, RunId next) {
        for (const Interval& window : windows.overlapping(hole)) {
            if (gaps.size() >= 2 * busy.size() + mostOthers)
                return;
            gaps.push_back({{std::max(hole.start, window.start), std::min(hole.end, window.end)},
                            hole.end < window.end ? next : RunId()});
        }
    };
    auto next = work.begin();
    Ticks from = std::numeric_limits<Ticks>::min();
    for (const Interval& stretch : busy) {
        next = std::partition_point(next, work.end(), [&](RunId run) { return runs.start[run] < stretch.start; });
        addHole({from, stretch.start}, *next);
        from = stretch.end;
    }
    addHole({from, std::numeric_limits<Ticks>::max()}, {});
    return gaps;
}

/// What the lanes of one rank are measured against. It grows with the steps, so all of the rank's lanes share one.
struct RankWindows {
    Windows all;
    /// Without the stretches in which an accelerator's work was not recorded.
    Windows recorded;
    std::int64_t stepCount = 0;
};

std::map<RankId, RankWindows> windowsByRank(const Profile& profile, const Coverage& coverage)
{
    std::map<RankId, RankWindows> byRank;
    for (const RankCoverage& rank : coverage) {
        Windows all = rank.windows();
        Windows recorded(without(all.all(), profile.ranks[rank.rank].unrecorded));
        byRank.emplace(rank.rank, RankWindows{std::move(all), std::move(recorded), rank.stepCount()});
    }
    return byRank;
}

AcceleratorUse measureAccelerator(const Profile& profile, const Device& device, const std::vector<LaneId>& lanes,
                                  const RankWindows& ofRank)
{
    const Runs& runs = profile.runs;
    const Windows& windows = ofRank.recorded;
    std::map<WorkKind, Intervals> byKind;
    std::vector<RunId> work;
    for (const LaneId id : lanes) {
        const Lane& lane = profile.lanes[id];
        const bool isNested = hasNestedWork(runs, lane.runs);
        if (isNested) {
            sweepInnermost(runs, lane.runs, 0, profile.end,
                           [&](RunId run, Interval time) { byKind[runs.work[run]].push_back(time); });
        }
        for (const RunId run : lane.runs) {
            // TensorFlow 1 records copies on lanes that add to no sum.
            const bool isDrawnCopy =
                runs.kind[run] == RunKind::Drawn && runs.work[run] == WorkKind::Copy && !lane.nests;
            if (runs.kind[run] != RunKind::Accelerator && !isDrawnCopy)
                continue;
            work.push_back(run);
            if (!isNested)
                byKind[runs.work[run]].push_back({runs.start[run], runs.end(run)});
        }
    }

    const Intervals compute = unionOf(std::move(byKind[WorkKind::Compute]));
    const Intervals communication = unionOf(std::move(byKind[WorkKind::Collective]));
    const Intervals either = withAdded(compute, communication);
    const Intervals busy = withAdded(either, unionOf(std::move(byKind[WorkKind::Copy])));
    const Ticks computeTicks = windows.covered(compute);
    const Ticks eitherTicks = windows.covered(either);
    const Ticks busyTicks = windows.covered(busy);
    constexpr std::size_t kMostIdleWindows = 1'000'000;
    return {.name = device.accelerator,
            .rank = device.rank,
            .compute = computeTicks,
            .communication = eitherTicks - computeTicks,
            .copies = busyTicks - eitherTicks,
            .idle = windows.length() - busyTicks,
            .allCommunication = windows.covered(communication),
            .unrecorded = ofRank.all.length() - windows.length(),
            .stepCount = ofRank.stepCount,
            .gaps = gapsIn(windows, busy, runs, std::move(work), 1 + kMostIdleWindows / profile.devices.size())};
}

} // namespace

std::vector<AcceleratorUse> measureAccelerators(const Profile& profile, const Coverage& coverage)
{
    std::map<StringId, std::vector<LaneId>> lanesOf;
    std::set<StringId> recorded;
    for (const LaneId id : profile.lanes.ids()) {
        const Lane& lane = profile.lanes[id];
        const Device& device = profile.devices[lane.device];
        if (!device.accelerator || device.redundant || device.role == DeviceRole::Scheduling)
            continue;
        lanesOf[device.accelerator].push_back(id);
        const auto first = profile.runs.kind.begin();
        if (std::find(first + lane.runs.first, first + lane.runs.last, RunKind::Accelerator) != first + lane.runs.last)
            recorded.insert(device.accelerator);
    }
    const std::map<RankId, RankWindows> windows = windowsByRank(profile, coverage);
    std::vector<AcceleratorUse> uses;
    for (const DeviceId id : devicesInOrder(profile)) {
        const Device& device = profile.devices[id];
        if (!recorded.contains(device.accelerator) || !windows.contains(device.rank))
            continue;
        uses.push_back(measureAccelerator(profile, device, lanesOf[device.accelerator], windows.at(device.rank)));
        // Several devices, such as its streams, can belong to one accelerator, which is measured only once.
        recorded.erase(device.accelerator);
    }
    return uses;
}

std::vector<LaneUse> measureHostLanes(const Profile& profile, const Coverage& coverage)
{
    const Runs& runs = profile.runs;
    const StringId stepMarker = profile.strings.find(kStepMarkerType);
    const std::map<RankId, RankWindows> windows = windowsByRank(profile, coverage);
    std::vector<LaneUse> uses;
    for (const LaneId lane : profile.lanes.ids()) {
        const RankId rank = profile.devices[profile.lanes[lane].device].rank;
        if (!windows.contains(rank))
            continue;
        Intervals busy;
        for (const RunId run : profile.lanes[lane].runs) {
            if (runs.kind[run] == RunKind::Cpu && profile.ops[runs.op[run]].type != stepMarker)
                busy.push_back({runs.start[run], runs.end(run)});
        }
        if (busy.empty())
            continue;
        if (const Ticks ticks = windows.at(rank).all.covered(unionOf(std::move(busy))); ticks > 0)
            uses.push_back({lane, ticks});
    }
    std::stable_sort(uses.begin(), uses.end(), [](const LaneUse& a, const LaneUse& b) { return a.busy > b.busy; });
    return uses;
}

} // namespace opscope
