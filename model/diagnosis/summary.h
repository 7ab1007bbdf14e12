#pragma once

#include "command/answer.h"
#include "compare/differences.h"
#include "compare/gate.h"
#include "compare/side_by_side.h"
#include "diagnosis/outcome.h"
#include "diagnosis/verdict.h"
#include "ranks/straggler.h"
#include "schedule/idle_causes.h"
#include "schedule/utilisation.h"
#include "steps/start_up.h"
#include "steps/step_times.h"

namespace opscope {

struct Ranked {
    std::string name;
    /// The entry's time is in microseconds per step. In a comparison, it is the change in that time.
    double micros = 0;
    /// The entry has this share of the whole, from 0 to 1. A share of a change may lie outside that range.
    double share = 0;
    /// The link leads to the entry's row. It is none for an entry that no view has a row for.
    std::optional<Link> link;
    /// The label is a shorter name for people. It is empty if there is none.
    std::string label;
};

/// Holds the five largest op types, scopes and source lines.
struct TopLists {
    std::vector<Ranked> types;
    std::vector<Ranked> scopes;
    /// The list of source lines is empty if no stacks were recorded.
    std::vector<Ranked> lines;
};

/// Holds the figures and the findings that say why a step is slow. Times in ticks are sums over `stepCount` steps, and
/// times in microseconds are per step.
struct Summary {
    IndexPtr index;
    /// The baseline is the other recording of a comparison. It is null if there is no other recording.
    IndexPtr baseline;
    std::string period;
    /// Holds the warnings about a comparison, which `warningCount` counts, and then the notes of both sides.
    std::vector<std::string> notes;
    /// The figures are of this step. It is none if they are not of one step.
    StepId chosenStep;
    std::vector<StepTime> steps;
    /// Holds the times of each kind of step, such as prefill and decode. It is empty unless the steps are a server's.
    std::vector<StepsOfKind> stepKinds;
    /// Says whether the figures are per step, and not of a time range or of a recording without steps.
    bool isPerStep = false;
    /// On average this much time passes between one step and the next. No other figure includes it.
    double microsBetweenSteps = 0;
    /// Counts the steps that lie wholly inside an earlier step.
    std::int64_t nestedSteps = 0;
    std::int64_t stepCount = 1;
    /// Holds the wall time of `stepCount` steps, as the mean over ranks.
    Ticks wall = 0;
    /// Splits wall time by the activity that owns it. With a verdict it covers only the time that all ranks recorded
    /// well enough to judge, and `basisOfVerdict` says so if that is not all of it.
    WallSplit split;
    /// The wall time of one step, which the split adds up to and the plan starts from.
    double stepMicros = 0;
    SetApartTime setApart;
    /// Says whether the figures leave out the time that is set apart.
    bool isSteady = false;
    /// The verdict is none if too little was recorded to give one.
    std::optional<Verdict> verdict;
    std::string basisOfVerdict;
    /// The prediction is none unless the question has what-ifs.
    std::optional<Prediction> prediction;
    /// These fields hold the time of all ops on the CPU and on accelerators. Each is none if it was not recorded.
    std::optional<double> cpuMicros;
    std::optional<double> acceleratorMicros;
    /// Says whether there is an accelerator, even if its time was not recorded.
    bool hasAccelerator = false;

    std::vector<AcceleratorUse> accelerators;
    /// Holds one entry for each of `accelerators`, measured against `peaks`.
    std::vector<Utilisation> utilisation;
    PeakChoice peaks;
    /// Splits the time of all kernels and copies by their class, with the largest first.
    std::vector<Ranked> kernelClasses;
    /// The straggler is the rank that the others wait for, and `slowestRank` is its name. If no rank is waited for, the
    /// straggler is none and the name is empty.
    std::optional<Straggler> straggler;
    std::string slowestRank;
    /// Lists the host's lanes, busiest first. It is empty if `accelerators` is not.
    std::vector<LaneUse> hostLanes;
    std::vector<ExplainedGap> longestGaps;
    /// Ranks the functions by the idle time that is charged to them, summed over the accelerators.
    std::vector<Ranked> idleByFrame;

    TopLists byOpTime;
    TopLists byWallTime;
    /// `peakBytes` is the peak of the fullest pool, which `fullestPool` names. It is none if no memory was recorded.
    std::optional<std::int64_t> peakBytes;
    std::string fullestPool;
    /// The size of that pool's device, if it was recorded.
    std::optional<std::int64_t> capacityBytes;
    Plan plan;

    /// The fields from here on are set only when comparing. They hold the change in all op time and in wall time, the
    /// headline figures of both sides, and the rows in which the changes are concentrated.
    std::optional<Change> change;
    double baselineMicros = 0;
    std::optional<double> wallChangeMicros;
    /// The step's change is that of wall time, but for a job it is that of the slowest rank.
    std::optional<StepChange> stepChange;
    std::size_t warningCount = 0;
    std::vector<Difference> differences;
    /// Lists the findings of another recording that is the baseline, and the predicted saving of those that are gone.
    std::vector<FindingOutcome> outcomes;
    std::optional<double> predictedSavingMicros;
    SideBySide sides;
    TopLists wallChanges;
    std::vector<Ranked> changedScopes;

    const Profile& profile() const { return index->profile(); }
    double perStep(Ticks ticks) const { return profile().micros(ticks) / static_cast<double>(stepCount); }
    double shareOfWall(Ticks ticks) const
    {
        return wall == 0 ? 0 : static_cast<double>(ticks) / static_cast<double>(wall);
    }
    /// Returns words such as `3.00ms a step`, or just the time if the figures are not per step.
    std::string describe(double microsPerStep) const;
    /// Says whether the top lists go by wall time, as a trace's do. Those of a tfprof recording go by op time, as
    /// tfprof's own advice does.
    bool ranksByWall() const { return profile().mean == Mean::PerStep; }
    const TopLists& topLists() const { return ranksByWall() ? byWallTime : byOpTime; }
    std::vector<std::string> deviceNames() const;
    /// Returns the model of an accelerator, such as `Tesla T4`. It is empty if that was not recorded.
    std::string_view modelOf(const AcceleratorUse& use) const;
    std::string laneName(LaneId lane) const;
};

/// Counts the ranks that recorded any work.
std::int64_t recordedRankCount(const Profile& profile);

/// Computes the summary. Of the question's options, only the step, the time range, the what-ifs, the peaks and the
/// baseline's options have an effect. Throws `UsageError` and `Cancelled`.
Summary summarize(const Question& question, const Progress& progress);

} // namespace opscope
