#pragma once

#include "analysis/answer.h"
#include "analysis/idle_causes.h"

namespace opscope {

/// A view, and the options to change, that shows the evidence for a statement.
struct Link {
    const View* view = &kOpView;
    std::vector<std::string> words;
};

struct Finding {
    /// Stable, for scripts: `cpu_op`, `low_accelerator_use` and so on.
    std::string kind;
    std::string title;
    std::string evidence;
    std::string advice;
    /// Per step.
    double microsAtStake = 0;
    Link link;
    /// The time at stake is time in which the accelerator is idle for this reason.
    bool explainsIdleTime = false;
};

struct Ranked {
    std::string name;
    /// Per step. When comparing, the change.
    double micros = 0;
    /// Of the whole, from 0 to 1.
    double share = 0;
    Link link;
};

struct StepTime {
    std::int64_t number = 0;
    double wallMicros = 0;
    bool isOutlier = false;
};

/// Why a step is slow. Ticks are sums over `stepCount` steps; what is in microseconds is per step.
struct Summary {
    IndexPtr index;
    std::string period;
    std::vector<StepTime> steps;
    /// How many of them lie wholly inside an earlier one.
    std::int64_t nestedSteps = 0;
    std::int64_t stepCount = 1;
    /// The mean over ranks.
    Ticks wall = 0;
    /// Each is none if it was not recorded.
    std::optional<double> cpuMicros;
    std::optional<double> acceleratorMicros;
    /// There is an accelerator, whether or not its time was recorded.
    bool hasAccelerator = false;

    std::vector<AcceleratorUse> accelerators;
    /// The rank that the others wait for, and why; both empty if there is none.
    std::string slowestRank;
    std::string slowestRankEvidence;
    /// Busiest first. Only without accelerators.
    std::vector<LaneUse> hostLanes;
    std::vector<ExplainedGap> longestGaps;
    /// Summed over the accelerators.
    std::vector<Ranked> idleByFrame;

    std::vector<Ranked> topTypes;
    std::vector<Ranked> topScopes;
    /// Empty if there are no stacks.
    std::vector<Ranked> topLines;
    std::vector<Finding> findings;

    /// Only when comparing: the whole, and the scopes in which the change is concentrated.
    std::optional<Change> change;
    double baselineMicros = 0;
    std::vector<Ranked> changedScopes;

    const Profile& profile() const { return index->profile(); }
    double perStep(Ticks ticks) const { return profile().micros(ticks) / static_cast<double>(stepCount); }
    double shareOfWall(Ticks ticks) const
    {
        return wall == 0 ? 0 : static_cast<double>(ticks) / static_cast<double>(wall);
    }
    /// Such as `3.00ms a step`, or just the time if there are no steps.
    std::string describe(double microsPerStep) const;
    std::vector<std::string> deviceNames() const;
    std::string laneName(LaneId lane) const;
};

/// Of the question's options only the step and those of the baseline count. Throws `UsageError` and `Cancelled`.
Summary summarize(const Question& question, const Progress& progress);

} // namespace opscope
