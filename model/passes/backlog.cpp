#include "passes/backlog.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// An idle accelerator starts a kernel within microseconds, and a busy one leaves no such pause between two.
constexpr Ticks kLongPauseMicros = 1000;

/// The work on one rank's streams.
struct StreamWork {
    RunId firstLaunched;
    /// The work that has no launch, and comes before any on its stream that has one.
    std::vector<RunId> leading;
    /// Launches are missing further on too, so a missing one does not prove that it came before the recording.
    bool lacksLaterLaunches = false;
    Ticks firstHostStart = std::numeric_limits<Ticks>::max();
};

void addLane(const Runs& runs, const Lane& lane, StreamWork& work)
{
    bool hasLaunched = false;
    for (const RunId run : lane.runs) {
        if (runs.kind[run] == RunKind::Cpu)
            work.firstHostStart = std::min(work.firstHostStart, runs.start[run]);
        if (runs.kind[run] != RunKind::Accelerator)
            continue;

        if (runs.launcher[run]) {
            hasLaunched = true;
            if (!work.firstLaunched || runs.start[run] < runs.start[work.firstLaunched])
                work.firstLaunched = run;
        } else if (hasLaunched) {
            work.lacksLaterLaunches = true;
        } else {
            work.leading.push_back(run);
        }
    }
}

/// The leading work that was launched before the recording, by start.
std::vector<RunId> backlogOf(const Runs& runs, StreamWork work, Ticks longPause)
{
    std::ranges::stable_sort(work.leading, {}, [&](RunId run) { return runs.start[run]; });
    const Ticks firstLaunchedStart = runs.start[work.firstLaunched];
    if (work.leading.empty() || runs.start[work.leading.front()] >= firstLaunchedStart)
        return {};
    const bool opensRecording = runs.start[work.leading.front()] - longPause <= work.firstHostStart;
    if (work.lacksLaterLaunches && !opensRecording)
        return {};

    // One stream's backlog may go on after another stream has started on new work, but then without a pause.
    std::vector<RunId> backlog;
    Ticks busyUntil = 0;
    Column<LaneId, bool> hasBacklog;
    for (const RunId run : work.leading) {
        const bool goesOn = hasBacklog.grownTo(runs.lane[run]) && runs.start[run] - busyUntil < longPause;
        if (runs.start[run] >= firstLaunchedStart && !goesOn)
            continue;
        backlog.push_back(run);
        hasBacklog[runs.lane[run]] = true;
        busyUntil = std::max(busyUntil, runs.end(run));
    }
    return backlog;
}

} // namespace

void findBacklogs(Profile& profile)
{
    Runs& runs = profile.runs;
    const Ticks longPause = kLongPauseMicros * profile.ticksPerMicro;
    Column<RankId, StreamWork> workOfRank(profile.ranks.size());
    // A device that has no launches at all, such as a TPU, says nothing by lacking some.
    Column<DeviceId, bool> hasLaunches(profile.devices.size());
    for (const RunId run : runs.ids()) {
        if (runs.launcher[run])
            hasLaunches[profile.lanes[runs.lane[run]].device] = true;
    }
    for (const Lane& lane : profile.lanes) {
        if (lane.nests && (hasLaunches[lane.device] || !profile.devices[lane.device].accelerator))
            addLane(runs, lane, workOfRank[profile.devices[lane.device].rank]);
    }

    std::int64_t backlogCount = 0;
    Ticks longestUnseenWait = 0;
    for (const RankId id : profile.ranks.ids()) {
        Rank& rank = profile.ranks[id];
        const RunId first = workOfRank[id].firstLaunched;
        if (!first)
            continue;
        for (const RunId run : backlogOf(runs, std::move(workOfRank[id]), longPause)) {
            runs.step[run] = {};
            rank.backlogEnd = std::max(rank.backlogEnd, runs.end(run));
            ++backlogCount;
        }

        // Some profilers leave out the work that was launched before they started, and only the wait for it shows.
        const Ticks unseenWait = runs.start[first] - std::max(runs.end(runs.launcher[first]), rank.backlogEnd);
        if (unseenWait > longPause) {
            rank.backlogEnd = runs.start[first];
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
