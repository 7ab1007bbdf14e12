#include "schedule/idle_causes.h"

#include "schedule/blame.h"

#include <algorithm>

namespace opscope {
namespace {

/// Several host lanes may be busy during a gap, and the one with the highest priority explains it.
struct LanePriority {
    /// Says whether the lane launched the work that ends the gap.
    bool launchedNext = false;
    /// Holds the start of the op that the lane was in. Of lanes that are otherwise equal, the later start wins.
    Ticks latestStart = -1;

    bool exceeds(const LanePriority& other) const
    {
        if (launchedNext != other.launchedNext)
            return launchedNext;
        return latestStart > other.latestStart;
    }
};

/// Holds a gap, with the best explanation that has been found for it so far.
struct Candidate {
    const AcceleratorUse* accelerator = nullptr;
    Gap gap;
    LaneId launchLane;
    SliceId op;

    /// Holds the priority of the lane that `op` comes from.
    LanePriority priority;

    Ticks middle() const { return gap.time.start + gap.time.length() / 2; }
};

class HostSweep {
public:
    explicit HostSweep(const Profile& profile) : m_profile(profile), m_slices(profile.slices) {}

    /// Finds the op that `lane` was in at the middle of each gap, in one pass over its slices and the gaps. `byMiddle`
    /// must be sorted by the middles of the gaps.
    void explainFrom(LaneId lane, std::vector<Candidate>& byMiddle)
    {
        IdRange<SliceId> rest = m_profile.lanes[lane].slices;
        const RankId rank = m_profile.devices[m_profile.lanes[lane].device].rank;
        std::vector<SliceId> ops;

        if (rest.empty())
            return;
        const auto first = std::ranges::partition_point(
            byMiddle, [&](const Candidate& c) { return c.middle() < m_slices.start[SliceId(rest.first)]; });
        for (Candidate& candidate : std::span(first, byMiddle.end())) {
            if (rest.empty() && ops.empty())
                return;
            for (; !rest.empty() && m_slices.start[SliceId(rest.first)] <= candidate.middle(); ++rest.first) {
                const SliceId slice(rest.first);
                if (m_slices.end(slice) <= candidate.middle())
                    continue;
                if (m_slices.kind[slice] == SliceKind::Cpu)
                    ops.push_back(slice);
            }
            const SliceId op = innermostCoveringMost(ops, candidate);

            if (rank != candidate.accelerator->rank || !op)
                continue;
            const LanePriority priority{.launchedNext = lane == candidate.launchLane,
                                        .latestStart = m_slices.start[op]};
            if (priority.exceeds(candidate.priority)) {
                candidate.priority = priority;
                candidate.op = op;
            }
        }
    }

private:
    /// Returns the innermost slice of `open` that covers over half of the gap. Any such slice is open at the gap's
    /// middle. If there is none, it returns the outermost slice that is open there, which covers the most.
    SliceId innermostCoveringMost(std::vector<SliceId>& open, const Candidate& candidate) const
    {
        constexpr std::size_t kMostTried = 256;
        while (!open.empty() && m_slices.end(open.back()) <= candidate.middle())
            open.pop_back();
        SliceId found;
        const Interval gap = candidate.gap.time;
        for (std::size_t tried = 1; tried <= std::min(open.size(), kMostTried); ++tried) {
            const SliceId slice = open[open.size() - tried];
            if (m_slices.end(slice) <= candidate.middle())
                continue;
            found = slice;
            if (overlapOf(gap, {m_slices.start[slice], m_slices.end(slice)}).length() > gap.length() / 2)
                break;
        }
        return found;
    }

    const Profile& m_profile;
    const Slices& m_slices;
};

/// Charges gaps to functions, by what the critical path of their own rank runs through while they last.
class GapBlame {
public:
    GapBlame(const ProfileIndex& index, const Coverage& coverage, const Progress& progress)
        : GapBlame(index, piecesOnPath(index, coverage, progress, PathThrough::OwnRank), progress)
    {
    }

    FrameId functionOf(RankId rank, Interval gap) const
    {
        std::map<StackId, double> ticksOfStack;
        Ticks ticksWithStack = 0;
        Ticks inputTicks = 0;
        forEachSegmentIn(m_path, rank, IntervalSet({gap}), [&](const PathSegment& segment, Ticks ticks) {
            if (const StackId stack = stackOf(m_profile, m_calls, segment.owner)) {
                ticksOfStack[stack] += static_cast<double>(ticks);
                ticksWithStack += ticks;
            }
            if (segment.owner.activity == Activity::Input)
                inputTicks += ticks;
        });
        // No function is to blame for a pause that is mostly of the accelerator's own making.
        if (2 * ticksWithStack < gap.length())
            return {};
        const Blame& blame = inputTicks > gap.length() / 2 ? m_input : m_hostCode;
        return blame.functionOf(
            stackHoldingMost(m_calls, std::move(ticksOfStack), static_cast<double>(ticksWithStack)));
    }

private:
    GapBlame(const ProfileIndex& index, const std::vector<OnPath>& pieces, const Progress& progress)
        : m_profile(index.profile()), m_calls(callTreeOf(index, progress)),
          m_path(criticalPathOf(index, progress, PathThrough::OwnRank)),
          m_input(blameForInput(index, pieces, progress)), m_hostCode(blameForHostCode(index, pieces, progress))
    {
    }

    const Profile& m_profile;
    const CallTree& m_calls;
    const CriticalPath& m_path;
    Blame m_input;
    Blame m_hostCode;
};

} // namespace

std::vector<ExplainedGap> explainGaps(const ProfileIndex& index, const std::vector<AcceleratorUse>& accelerators,
                                      const Coverage& coverage, const Progress& progress, std::size_t mostGaps)
{
    const Profile& profile = index.profile();
    const auto longer = [](const Candidate& a, const Candidate& b) {
        return a.gap.time.length() > b.gap.time.length();
    };
    std::vector<Candidate> candidates;
    for (const AcceleratorUse& accelerator : accelerators) {
        for (const Gap& gap : accelerator.gaps)
            candidates.push_back({&accelerator, gap});
    }
    std::stable_sort(candidates.begin(), candidates.end(), longer);
    candidates.resize(std::min(candidates.size(), mostGaps));
    for (Candidate& candidate : candidates) {
        if (const SliceId launch = candidate.gap.next ? profile.slices.launcher[candidate.gap.next] : SliceId())
            candidate.launchLane = profile.slices.lane[launch];
    }
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const Candidate& a, const Candidate& b) { return a.middle() < b.middle(); });
    HostSweep sweep(profile);
    for (const LaneId lane : profile.lanes.ids()) {
        progress.check();
        const DeviceRole role = profile.devices[profile.lanes[lane].device].role;
        if (role == DeviceRole::Host || role == DeviceRole::Scheduling)
            sweep.explainFrom(lane, candidates);
    }
    std::stable_sort(candidates.begin(), candidates.end(), longer);

    std::vector<ExplainedGap> gaps;
    std::optional<GapBlame> blame;
    if (!candidates.empty() && !profile.frames.empty())
        blame.emplace(index, coverage, progress);
    gaps.reserve(candidates.size());
    for (const Candidate& candidate : candidates) {
        progress.check();
        const FrameId frame = blame ? blame->functionOf(candidate.accelerator->rank, candidate.gap.time) : FrameId();
        const SliceId launch = candidate.gap.next ? profile.slices.launcher[candidate.gap.next] : SliceId();
        const bool hasQueuedWork = launch && profile.slices.end(launch) <= candidate.middle();
        gaps.push_back({candidate.accelerator->name, candidate.gap.time, candidate.op, frame, hasQueuedWork});
    }
    return gaps;
}

} // namespace opscope
