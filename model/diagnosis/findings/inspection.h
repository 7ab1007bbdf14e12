#pragma once

#include "costs/cost_index.h"
#include "diagnosis/findings/program.h"
#include "diagnosis/summary.h"
#include "schedule/blame.h"
#include "schedule/call_tree.h"
#include "schedule/replay.h"

#include <future>
#include <map>
#include <set>

namespace opscope {

/// Gives a rule the facts about a recording, and predicts what a change would save. A rule is a function from an
/// `Inspection` to its findings. Times are in microseconds per step. It never changes, so rules may share it.
class Inspection {
public:
    Inspection(const Summary& of, const Period& inPeriod, const Coverage& trusted, const Progress& withProgress);

    const Summary& summary;
    const Profile& profile;
    const Period& period;
    const Progress& progress;
    const DependencyGraph& graph;
    const CallTree& calls;
    /// The coverage is all the wall time that advice may be drawn from.
    const Coverage& coverage;
    const double stepMicros;
    const std::vector<AcceleratorUse> accelerators;
    const Program program;

    const Owner& ownerOf(PieceId piece) const { return graph.pieces[piece].owner; }
    bool isOnHost(PieceId piece) const;
    const CostIndex& costs() const { return costsOf(*summary.index); }
    StringId typeOf(SliceId slice) const { return profile.ops[profile.slices.op[slice]].type; }
    /// Returns the op that owns the piece, or null if no op does.
    const Op* opOf(PieceId piece) const;
    /// Says whether the recording is of little but its start-up. What is left is then the rest of setting up, and says
    /// nothing about how the program runs.
    bool isAllStartUp() const;
    double shareOfStep(double micros) const { return stepMicros > 0 ? micros / stepMicros : 0; }
    /// Calls `use(piece, perStep)` for each piece that starts in the coverage. Adding up `perStep` gives a count per
    /// step.
    void forEachPiece(const std::function<void(PieceId, double)>& use) const;

    /// Returns the pieces of the critical path, each with the wall time that it owns.
    const std::vector<OnPath>& path() const { return m_path; }
    /// Returns the wall time that the pieces which pass `test` own. No change to their lengths can save more.
    double wallMicrosOf(const PieceTest& test) const;

    /// Returns the scenario that leaves the recording as it is.
    Scenario unchanged() const { return Scenario(graph); }
    /// Returns `scenario` with the pieces that pass `test` made `factor` times as long.
    Scenario scaled(Scenario scenario, const PieceTest& test, float factor) const;

    /// Returns the remedy that makes the pieces which pass `test` take no time. If they own too little to make a
    /// finding, it has no scenario, which saves a replay.
    Remedy removing(const PieceTest& test) const;

    double savingOf(const Scenario& scenario) const;
    /// Returns how much of the step may be the cost of recording Python stacks, or 0 if that is not a notable share.
    double mostProfilerMicros() const { return m_profilerMicros.get(); }
    /// Returns `scenario` with the host's work shortened by the most that the profiler may have added to it.
    Scenario withoutProfiler(Scenario scenario) const;

    /// Returns the accelerator that spends the most time per step on `part`. There must be at least one accelerator.
    const AcceleratorUse& acceleratorWithMost(Ticks AcceleratorUse::*part) const;
    std::string_view nameOf(const AcceleratorUse& use) const { return profile.strings[use.name]; }

    Figures figuresOf(OpId op) const { return (*m_opFigures)[op]; }
    double micros(const Figures& figures) const { return period.scale()(figures, Figure::Time); }
    /// Returns the share that the time in `figures` has of the time of all ops, from 0 to 1.
    double shareOfOps(const Figures& figures) const;

    /// Returns words such as `3.00ms a step (25% of the wall time)`.
    std::string describeWallTime(double micros) const;
    /// Returns a sentence such as `3 such ops take 3.00ms a step, 25% of all op time.`
    std::string describeOps(const Figures& figures) const;
    Link linkToTypes(const std::set<StringId>& types) const;

private:
    double measureProfilersCost() const;
    float factorWithoutProfiler(PieceId piece) const;

    std::vector<OnPath> m_path;
    std::shared_ptr<const FigureTable<OpId>> m_opFigures;
    Figures m_allOps;
    /// Another thread computes this from the members above, so it comes last and is waited for first.
    std::shared_future<double> m_profilerMicros;
};

/// Returns the remedy that is this scenario.
inline Remedy remedyOf(Scenario scenario)
{
    return {std::make_shared<const Scenario>(std::move(scenario))};
}

inline std::string wholePercent(double share)
{
    return units::percent(share, 0);
}

} // namespace opscope
