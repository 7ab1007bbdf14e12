#include "schedule/idle_causes.h"

#include "base/memo.h"
#include "base/text.h"
#include "profile/frame_name.h"
#include "profile/frames.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

/// Several host lanes may be busy during a gap, and the one with the highest priority explains it.
struct LanePriority {
    /// The lane launched the work that ends the gap.
    bool launchedNext = false;
    /// The start of the op, or else of the frame, that the lane was in.
    Ticks latestStart = -1;

    bool exceeds(const LanePriority& other) const
    {
        if (launchedNext != other.launchedNext)
            return launchedNext;
        return latestStart > other.latestStart;
    }
};

/// A gap, with the best explanation that has been found for it so far.
struct Candidate {
    const AcceleratorUse* accelerator = nullptr;
    Gap gap;
    LaneId launchLane;
    RunId op;
    RunId frame;
    /// This is the priority of the lane that `op` and `frame` come from.
    LanePriority priority;

    Ticks middle() const { return gap.time.start + gap.time.length() / 2; }
};

class HostSweep {
public:
    explicit HostSweep(const Profile& profile) : m_profile(profile), m_runs(profile.runs) {}

    /// Finds what `lane` was in at the middle of each gap, in one pass over both. `byMiddle` is sorted by that time.
    void explainFrom(LaneId lane, std::vector<Candidate>& byMiddle)
    {
        IdRange<RunId> rest = m_profile.lanes[lane].runs;
        const RankId rank = m_profile.devices[m_profile.lanes[lane].device].rank;
        std::vector<RunId> ops;
        std::vector<RunId> frames;
        if (rest.empty())
            return;
        const auto first = std::ranges::partition_point(
            byMiddle, [&](const Candidate& c) { return c.middle() < m_runs.start[RunId(rest.first)]; });
        for (Candidate& candidate : std::span(first, byMiddle.end())) {
            if (rest.empty() && ops.empty() && frames.empty())
                return;
            for (; !rest.empty() && m_runs.start[RunId(rest.first)] <= candidate.middle(); ++rest.first) {
                const RunId run(rest.first);
                if (m_runs.end(run) <= candidate.middle())
                    continue;
                if (m_runs.kind[run] == RunKind::Cpu)
                    ops.push_back(run);
                else if (isOwnFrame(run))
                    frames.push_back(run);
            }
            const RunId op = innermostCoveringMost(ops, candidate);
            const RunId frame = innermostCoveringMost(frames, candidate);
            if (rank != candidate.accelerator->rank || (!op && !frame))
                continue;
            const LanePriority priority{.launchedNext = lane == candidate.launchLane,
                                        .latestStart = m_runs.start[op ? op : frame]};
            if (priority.exceeds(candidate.priority)) {
                candidate.priority = priority;
                candidate.op = op;
                candidate.frame = frame;
            }
        }
    }

private:
    /// Whatever covers most of a gap is open at its middle. If nothing does, the outermost one there covers most.
    RunId innermostCoveringMost(std::vector<RunId>& open, const Candidate& candidate) const
    {
        constexpr std::size_t kMostTried = 256;
        while (!open.empty() && m_runs.end(open.back()) <= candidate.middle())
            open.pop_back();
        RunId found;
        const Interval gap = candidate.gap.time;
        for (std::size_t tried = 1; tried <= std::min(open.size(), kMostTried); ++tried) {
            const RunId run = open[open.size() - tried];
            if (m_runs.end(run) <= candidate.middle())
                continue;
            found = run;
            if (overlapOf(gap, {m_runs.start[run], m_runs.end(run)}).length() > gap.length() / 2)
                break;
        }
        return found;
    }

    bool isOwnFrame(RunId run)
    {
        if (m_runs.kind[run] != RunKind::PythonFrame || !m_runs.name[run])
            return false;
        return m_isOwn.get(m_runs.name[run],
                           [&] { return !isLibraryFile(parseFrameName(m_profile.strings[m_runs.name[run]]).file); });
    }

    const Profile& m_profile;
    const Runs& m_runs;
    Memo<StringId, bool> m_isOwn;
};

} // namespace

std::vector<ExplainedGap> explainGaps(const ProfileIndex& index, const std::vector<AcceleratorUse>& accelerators,
                                      const Progress& progress)
{
    constexpr std::size_t kMostGaps = 20'000;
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
    candidates.resize(std::min(candidates.size(), kMostGaps));
    for (Candidate& candidate : candidates) {
        if (const RunId launch = candidate.gap.next ? profile.runs.launcher[candidate.gap.next] : RunId())
            candidate.launchLane = profile.runs.lane[launch];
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
    std::map<StackId, std::string> frameOfStack;
    for (const Candidate& candidate : candidates) {
        ExplainedGap& gap =
            gaps.emplace_back(ExplainedGap{candidate.accelerator->name, candidate.gap.time, candidate.op});
        const StackId stack = candidate.op ? profile.codeStack(profile.runs.op[candidate.op]) : StackId();
        if (candidate.frame) {
            const FrameName frame = parseFrameName(profile.strings[profile.runs.name[candidate.frame]]);
            gap.frame = fmt::format("{}:{}:{}", text::baseName(frame.file), frame.line, frame.function);
        } else if (stack) {
            std::string& label = frameOfStack[stack];
            const FrameId frame = label.empty() ? ownFrame(profile, stack) : FrameId();
            if (frame)
                label = fmt::format("{}:{}", placeOf(profile, frame), profile.strings[profile.frames[frame].function]);
            gap.frame = label;
        }
    }
    return gaps;
}

} // namespace opscope
