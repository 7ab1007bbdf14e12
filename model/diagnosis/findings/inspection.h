#pragma once

#include "costs/cost_index.h"
#include "diagnosis/summary.h"
#include "schedule/blame.h"
#include "schedule/call_tree.h"
#include "schedule/replay.h"

#include <map>
#include <set>

namespace opscope {

/// A finding must save this share of the step.
inline constexpr double kLeastSaving = 0.03;
/// What every healthy run has some of, such as communication, must take this share to be a problem.
inline constexpr double kNotableShare = 0.10;

/// What a rule may look at and ask. A rule is a function from this to its findings. Times are in microseconds per step.
class Inspection {
public:
    Inspection(const Summary& of, const Period& inPeriod, const Coverage& trusted, const Progress& withProgress);

    const Summary& summary;
    const Profile& profile;
    const Period& period;
    const Progress& progress;
    const DependencyGraph& graph;
    const CallTree& calls;
    /// All the time that advice may be drawn from.
    const Coverage& allSteps;
    /// The same without its slow steps, which have a rule of their own. All that follows is about this.
    const Coverage coverage;
    const double stepMicros;
    const std::vector<AcceleratorUse> accelerators;

    const Owner& ownerOf(PieceId piece) const { return graph.pieces[piece].owner; }
    bool isOnHost(PieceId piece) const;
    const CostIndex& costs() const { return costsOf(*summary.index); }
    StringId typeOf(SliceId slice) const { return profile.ops[profile.slices.op[slice]].type; }
    /// None for a piece without an op.
    const Op* opOf(PieceId piece) const;
    double shareOfStep(double micros) const { return stepMicros > 0 ? micros / stepMicros : 0; }
    /// Calls `use(piece, perStep)` for each piece that starts in the coverage. Adding up `perStep` gives a count per
    /// step.
    void forEachPiece(const std::function<void(PieceId, double)>& use) const;

    /// The pieces of the critical path.
    const std::vector<OnPath>& path() const { return m_path; }
    /// The wall time that the pieces own. No change to their lengths can save more.
    double wallMicrosOf(const PieceTest& test) const;

    /// The recording as it is, and as it would be without the work that earlier findings explain.
    Scenario unchanged() const { return Scenario(graph); }
    const Scenario& explained() const { return m_explained; }
    bool isExplained(PieceId piece) const { return m_explained.factors[piece] == 0; }
    void markExplained(const PieceTest& test);
    /// Whether an earlier finding would change the kernel.
    bool isClaimed(SliceId kernel) const { return kernel.index < m_isClaimed.size() && m_isClaimed[kernel]; }
    void claim(SliceId kernel) { m_isClaimed.grownTo(kernel) = true; }
    /// `scenario` with the pieces that pass `test` made `factor` times as long.
    Scenario scaled(Scenario scenario, const PieceTest& test, float factor) const;

    double savingOf(const Scenario& scenario) const;
    /// What a scenario that builds on `explained` saves beyond that.
    double furtherSavingOf(const Scenario& scenario) const;
    /// The saving if the pieces took no time. It is 0, at no cost, if they own too little to make a finding.
    double savingWithout(const PieceTest& test) const;

    /// There must be an accelerator.
    const AcceleratorUse& acceleratorWithMost(Ticks AcceleratorUse::*part) const;
    std::string_view nameOf(const AcceleratorUse& use) const { return profile.strings[use.name]; }

    Figures figuresOf(OpId op) const { return (*m_opFigures)[op]; }
    double micros(const Figures& figures) const { return period.scale()(figures, Figure::Time); }
    /// Of the time of all ops, from 0 to 1.
    double shareOfOps(const Figures& figures) const;

    /// Such as `3.00ms a step (25% of the wall time)`.
    std::string describeWallTime(double micros) const;
    /// Such as `3 such ops take 3.00ms a step, 25% of all op time.`
    std::string describeOps(const Figures& figures) const;
    Link linkToTypes(const std::set<StringId>& types) const;

private:
    double predictedMicros(const Scenario& scenario) const;

    std::vector<OnPath> m_path;
    Column<SliceId, bool> m_isClaimed;
    Scenario m_explained;
    /// The step under `m_explained`, once it has been asked for.
    mutable std::optional<double> m_explainedMicros;
    std::shared_ptr<const FigureTable<OpId>> m_opFigures;
    Figures m_allOps;
};

inline std::string wholePercent(double share)
{
    return units::percent(share, 0);
}

} // namespace opscope
