#include "passes/backlog.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// An idle accelerator starts a kernel within microseconds, and a busy one never pauses this long between two kernels.
constexpr Ticks kLongPauseMicros = 1000;

/// The work on one rank's streams.
struct StreamWork {
    SliceId firstLaunched;
    /// The work that has no launch, and comes before any on its stream that has one.
    std::vector<SliceId> leading;
    /// Whether launches are missing further on too. If they are, a missing launch does not prove that it came before
    /// the recording.
    bool lacksLaterLaunches = false;
    Ticks firstHostStart = std::numeric_limits<Ticks>::max();
};

void addLane(const Slices& slices, const Lane& lane, StreamWork& work)
{
    bool hasLaunched = false;
    for (const SliceId slice : lane.slices) {
        if (slices.kind[slice] == SliceKind::Cpu)
            work.firstHostStart = std::min(work.firstHostStart, slices.start[slice]);
        if (slices.kind[slice] != SliceKind::Accelerator)
            continue;

        if (slices.launcher[slice]) {
            hasLaunched = true;
            if (!work.firstLaunched || slices.start[slice] < slices.start[work.firstLaunched])
                work.firstLaunched = slice;
        } else if (hasLaunched) {
            work.lacksLaterLaunches = true;
        } else {
            work.leading.push_back(slice);
        }
    }
}

/// Returns the leading work that was launched before the recording, sorted by start.
std::vector<SliceId> backlogOf(const Slices& slices, StreamWork work, Ticks longPause)
{
    std::ranges::stable_sort(work.leading, {}, [&](SliceId slice) { return slices.start[slice]; });
    const Ticks firstLaunchedStart = slices.start[work.firstLaunched];
    if (work.leading.empty() || slices.start[work.leading.front()] >= firstLaunchedStart)
        return {};
    const bool opensRecording = slices.start[work.leading.front()] - longPause <= work.firstHostStart;
    if (work.lacksLaterLaunches && !opensRecording)
        return {};

    // One stream's backlog may go on after another stream has started on new work, but then without a pause.
    std::vector<SliceId> backlog;
    Ticks busyUntil = 0;
    Column<LaneId, bool> hasBacklog;
    for (const SliceId slice : work.leading) {
        const bool goesOn = hasBacklog.grownTo(slices.lane[slice]) && slices.start[slice] - busyUntil < longPause;
        if (slices.start[slice] >= firstLaunchedStart && !goesOn)
            continue;
        backlog.push_back(slice);
        hasBacklog[slices.lane[slice]] = true;
        busyUntil = std::max(busyUntil, slices.end(slice));
    }
    return backlog;
}

} // namespace

void findBacklogs(Profile& profile)
{
    Slices& slices = profile.slices;
    const Ticks longPause = kLongPauseMicros * profile.ticksPerMicro;
    Column<RankId, StreamWork> workOfRank(profile.ranks.size());
    // On a device that has no launches at all, such as a TPU, a missing launch is no evidence of a backlog.
    Column<DeviceId, bool> hasLaunches(profile.devices.size());
    for (const SliceId slice : slices.ids()) {
        if (slices.launcher[slice])
            hasLaunches[profile.lanes[slices.lane[slice]].device] = true;
    }
    for (const Lane& lane : profile.lanes) {
        if (lane.nests && (hasLaunches[lane.device] || !profile.devices[lane.device].accelerator))
            addLane(slices, lane, workOfRank[profile.devices[lane.device].rank]);
    }

    std::int64_t backlogCount = 0;
    Ticks longestUnseenWait = 0;
    for (const RankId id : profile.ranks.ids()) {
        Rank& rank = profile.ranks[id];
        const SliceId first = workOfRank[id].firstLaunched;
        if (!first)
            continue;
        for (const SliceId slice : backlogOf(slices, std::move(workOfRank[id]), longPause)) {
            slices.step[slice] = {};
            rank.backlogEnd = std::max(rank.backlogEnd, slices.end(slice));
            ++backlogCount;
        }

        // Some profilers leave out the work that was launched before they started, and only the wait for it shows.
        const Ticks unseenWait = slices.start[first] - std::max(slices.end(slices.launcher[first]), rank.backlogEnd);
        if (unseenWait > longPause) {
            rank.backlogEnd = slices.start[first];
            longestUnseenWait = std::max(longestUnseenWait, unseenWait);
        }
    }

    if (backlogCount > 0) {
        profile.notes.add(fmt::format("the accelerator first runs {} launched before the recording; that work belongs "
                                      "to no step, and wall time counts from its end",
                                      units::counted(backlogCount, "kernel")));
    }
    if (longestUnseenWait > 0) {
        profile.notes.add(fmt::format("the first kernel waits {} after its launch, behind work that was not recorded; "
                                      "wall time counts from its start",
                                      units::time(profile.micros(longestUnseenWait))));
    }
}

} // namespace opscope
