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

/// Returns the parts of `windows` that lie between the busy intervals. Each busy interval makes at most two gaps.
/// `mostOthers` limits the number of further gaps, which are windows with no work at all.
std::vector<Gap> gapsIn(const IntervalSet& windows, const Intervals& busy, const Slices& slices,
                        std::vector<SliceId> work, std::size_t mostOthers)
{
    std::stable_sort(work.begin(), work.end(), [&](SliceId a, SliceId b) { return slices.start[a] < slices.start[b]; });
    std::vector<Gap> gaps;
    const auto addHole = [&](Interval hole, SliceId previous, SliceId next) {
        for (const Interval& window : windows.overlapping(hole)) {
            if (gaps.size() >= 2 * busy.size() + mostOthers)
                return;
            gaps.push_back({{std::max(hole.start, window.start), std::min(hole.end, window.end)},
                            hole.end < window.end ? next : SliceId(),
                            hole.start >= window.start ? previous : SliceId()});
        }
    };
    auto next = work.begin();
    SliceId lastToEnd;
    const auto passWorkBefore = [&](Ticks time) {
        for (; next != work.end() && slices.start[*next] < time; ++next) {
            if (slices.duration[*next] > 0 && (!lastToEnd || slices.end(*next) >= slices.end(lastToEnd)))
                lastToEnd = *next;
        }
    };
    Ticks from = std::numeric_limits<Ticks>::min();
    for (const Interval& interval : busy) {
        passWorkBefore(interval.start);
        addHole({from, interval.start}, lastToEnd, next == work.end() ? SliceId() : *next);
        from = interval.end;
    }
    passWorkBefore(from);
    addHole({from, std::numeric_limits<Ticks>::max()}, lastToEnd, {});
    return gaps;
}

/// Holds the windows that the lanes of one rank are measured against. Its size grows with the number of steps, so all
/// of the rank's lanes share one.
struct RankWindows {
    IntervalSet all;
    /// Holds the windows without the intervals in which an accelerator's work was not recorded.
    IntervalSet recorded;
    std::int64_t stepCount = 0;
};

std::map<RankId, RankWindows> windowsByRank(const Profile& profile, const Coverage& coverage)
{
    std::map<RankId, RankWindows> byRank;
    for (const RankCoverage& rank : coverage) {
        IntervalSet all = rank.windows();
        IntervalSet recorded(without(all.all(), profile.ranks[rank.rank].unrecorded));
        byRank.emplace(rank.rank, RankWindows{std::move(all), std::move(recorded), rank.stepCount()});
    }
    return byRank;
}

AcceleratorUse measureAccelerator(const Profile& profile, const ParticipantLanes& accelerator,
                                  const RankWindows& ofRank)
{
    constexpr std::size_t kMostIdleWindows = 1'000'000;
    const IntervalSet& windows = ofRank.recorded;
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
            .gaps = gapsIn(windows, busy, profile.slices, std::move(time.acceleratorWork),
                           1 + kMostIdleWindows / profile.devices.size())};
}

} // namespace

std::vector<AcceleratorUse> measureAccelerators(const Profile& profile, const Coverage& coverage)
{
    const std::map<RankId, RankWindows> windows = windowsByRank(profile, coverage);
    std::map<StringId, ParticipantLanes> unmeasured;
    for (ParticipantLanes& participant : participantsOf(profile)) {
        if (participant.isAccelerator && windows.contains(participant.rank))
            unmeasured.emplace(participant.device, std::move(participant));
    }
    // Several devices, such as streams, can belong to one accelerator. It is listed in the place of the first of them.
    std::vector<AcceleratorUse> uses;
    for (const DeviceId device : devicesInOrder(profile)) {
        if (const auto entry = unmeasured.extract(profile.devices[device].accelerator))
            uses.push_back(measureAccelerator(profile, entry.mapped(), windows.at(entry.mapped().rank)));
    }
    return uses;
}

std::vector<LaneUse> measureHostLanes(const Profile& profile, const Coverage& coverage)
{
    const Slices& slices = profile.slices;
    const StringId stepMarker = profile.strings->find(kStepMarkerType);
    const std::map<RankId, RankWindows> windows = windowsByRank(profile, coverage);
    std::vector<LaneUse> uses;
    for (const LaneId lane : profile.lanes.ids()) {
        const RankId rank = profile.devices[profile.lanes[lane].device].rank;
        if (!windows.contains(rank))
            continue;
        Intervals busy;
        for (const SliceId slice : profile.lanes[lane].slices) {
            if (slices.kind[slice] == SliceKind::Cpu && profile.ops[slices.op[slice]].type != stepMarker)
                busy.push_back({slices.start[slice], slices.end(slice)});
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
