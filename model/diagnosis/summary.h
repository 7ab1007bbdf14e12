#pragma once

#include "command/answer.h"
#include "compare/side_by_side.h"
#include "diagnosis/link.h"
#include "ranks/straggler.h"
#include "schedule/dependency_graph.h"
#include "schedule/idle_causes.h"
#include "schedule/utilisation.h"
#include "steps/step_times.h"

#include <functional>

namespace opscope {

struct Finding {
    /// Stable, for scripts: `cpu_op`, `low_accelerator_use` and so on.
    std::string kind;
    std::string title;
    std::string evidence;
    std::string advice;
    /// The function that is to blame, as `file:line:function`; empty if no stacks were recorded.
    std::string frame;
    /// What a replay with the cause removed saves in each step.
    double microsAtStake = 0;
    /// For a finding about memory, which saves no time, the bytes that it is about.
    std::optional<double> bytesAtStake;
    /// The program failed of it, so it comes before any finding that only saves time.
    bool isFatal = false;
    Link link;
    /// The host's work that the finding accounts for, which later rules must not claim again. It may be empty, and is
    /// once the rules have run.
    std::function<bool(PieceId)> explains;
    /// The same for the kernels that it would change.
    std::vector<SliceId> claimedKernels;
};

struct Ranked {
    std::string name;
    /// Per step. When comparing, the change.
    double micros = 0;
    /// Of the whole, from 0 to 1.
    double share = 0;
    /// It is none for an entry that no view has a row for.
    std::optional<Link> link;
};

/// The five largest of each kind.
struct TopLists {
    std::vector<Ranked> types;
    std::vector<Ranked> scopes;
    /// Empty if there are no stacks.
    std::vector<Ranked> lines;
};

/// Why a step is slow. Ticks are sums over `stepCount` steps; what is in microseconds is per step.
struct Summary {
    IndexPtr index;
    /// Null unless another recording is compared with.
    IndexPtr baseline;
    std::string period;
    /// These are the recording's notes, the baseline's, and those about comparing the two.
    std::vector<std::string> notes;
    /// This is the step that the figures are of, or none if they are not of one step.
    StepId chosenStep;
    std::vector<StepTime> steps;
    /// Empty unless the steps are a server's.
    std::vector<StepsOfKind> stepKinds;
    /// Whether the figures are per step, and not of a time range or of a recording without steps.
    bool isPerStep = false;
    /// The time between one step and the next, which is in no figure, per step.
    double microsBetweenSteps = 0;
    /// How many of them lie wholly inside an earlier one.
    std::int64_t nestedSteps = 0;
    std::int64_t stepCount = 1;
    /// The mean over ranks.
    Ticks wall = 0;
    /// The wall time by what owns it.
    WallSplit split;
    /// The same for the part that was recorded well enough to judge; none if there is no such part.
    std::optional<WallSplit> trustedSplit;
    /// Only if the question has what-ifs.
    std::optional<Prediction> prediction;
    /// Each is none if it was not recorded.
    std::optional<double> cpuMicros;
    std::optional<double> acceleratorMicros;
    /// There is an accelerator, whether or not its time was recorded.
    bool hasAccelerator = false;

    std::vector<AcceleratorUse> accelerators;
    /// One for each of those, by these peaks.
    std::vector<Utilisation> utilisation;
    PeakChoice peaks;
    /// The rank that the others wait for, and its name; that is empty if there is none.
    std::optional<Straggler> straggler;
    std::string slowestRank;
    /// Busiest first. Only without accelerators.
    std::vector<LaneUse> hostLanes;
    std::vector<ExplainedGap> longestGaps;
    /// Summed over the accelerators.
    std::vector<Ranked> idleByFrame;

    TopLists byOpTime;
    TopLists byWallTime;
    /// Of the fullest pool, with its name; none if no memory was recorded.
    std::optional<std::int64_t> peakBytes;
    std::string fullestPool;
    /// Those about memory come last, unless memory ran out.
    std::vector<Finding> findings;

    /// Only when comparing: the whole, and the scopes in which the change is concentrated.
    std::optional<Change> change;
    double baselineMicros = 0;
    std::optional<double> wallChangeMicros;
    double baselineWallMicros = 0;
    SideBySide sides;
    TopLists wallChanges;
    std::vector<Ranked> changedScopes;

    const Profile& profile() const { return index->profile(); }
    double perStep(Ticks ticks) const { return profile().micros(ticks) / static_cast<double>(stepCount); }
    double shareOfWall(Ticks ticks) const
    {
        return wall == 0 ? 0 : static_cast<double>(ticks) / static_cast<double>(wall);
    }
    /// Such as `3.00ms a step`, or just the time if there are no steps.
    std::string describe(double microsPerStep) const;
    /// A trace's lists go by wall time. tfprof's go by op time, as its own advice does.
    bool ranksByWall() const { return profile().mean == Mean::PerStep; }
    const TopLists& topLists() const { return ranksByWall() ? byWallTime : byOpTime; }
    std::vector<std::string> deviceNames() const;
    std::string laneName(LaneId lane) const;
};

/// Of the question's options only the step, the time range, the what-ifs, the peaks and those of the baseline
/// count. Throws `UsageError` and `Cancelled`.
Summary summarize(const Question& question, const Progress& progress);

} // namespace opscope
