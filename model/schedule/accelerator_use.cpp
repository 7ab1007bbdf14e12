#include "schedule/accelerator_use.h"

#include "profile/device_order.h"
#include "ranks/busy_time.h"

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
        addHole({from, stretch.start}, next == work.end() ? RunId() : *next);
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

AcceleratorUse measureAccelerator(const Profile& profile, const PartyLanes& accelerator, const RankWindows& ofRank)
{
    constexpr std::size_t kMostIdleWindows = 1'000'000;
    const Windows& windows = ofRank.recorded;
    BusyTime time = busyTimeOf(profile, accelerator);
    const Intervals busy = withAdded(withAdded(time.compute, time.exposedCommunication), time.exposedCopies);
    return {.name = accelerator.device,
            .rank = accelerator.rank,
            .compute = windows.covered(time.compute),
            .communication = windows.covered(time.exposedCommunication),
            .copies = windows.covered(time.exposedCopies),
            .idle = windows.length() - windows.covered(busy),
            .unrecorded = ofRank.all.length() - windows.length(),
            .stepCount = ofRank.stepCount,
            .gaps = gapsIn(windows, busy, profile.runs, std::move(time.acceleratorWork),
                           1 + kMostIdleWindows / profile.devices.size())};
}

} // namespace

std::vector<AcceleratorUse> measureAccelerators(const Profile& profile, const Coverage& coverage)
{
    const std::map<RankId, RankWindows> windows = windowsByRank(profile, coverage);
    std::map<StringId, PartyLanes> unmeasured;
    for (PartyLanes& party : partiesOf(profile)) {
        if (party.isAccelerator && windows.contains(party.rank))
            unmeasured.emplace(party.device, std::move(party));
    }
    // Several devices, such as its streams, can belong to one accelerator, which stands where the first of them does.
    std::vector<AcceleratorUse> uses;
    for (const DeviceId device : devicesInOrder(profile)) {
        if (const auto entry = unmeasured.extract(profile.devices[device].accelerator))
            uses.push_back(measureAccelerator(profile, entry.mapped(), windows.at(entry.mapped().rank)));
    }
    return uses;
}

std::vector<LaneUse> measureHostLanes(const Profile& profile, const Coverage& coverage)
{
    const Runs& runs = profile.runs;
    const StringId stepMarker = profile.strings->find(kStepMarkerType);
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
