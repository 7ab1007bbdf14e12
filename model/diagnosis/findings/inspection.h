#pragma once

#include "costs/cost_index.h"
#include "diagnosis/summary.h"
#include "schedule/blame.h"
#include "schedule/call_tree.h"
#include "schedule/replay.h"

#include <map>
#include <set>

namespace opscope {

/// A finding about time is reported only if it saves at least this share of the step.
inline constexpr double kLeastSaving = 0.03;
/// Every healthy program has some costs, such as communication. Such a cost is a problem only if it takes at least this
/// share of the step.
inline constexpr double kNotableShare = 0.10;

/// Gives a rule the facts about a recording, and predicts what a change would save. A rule is a function from an
/// `Inspection` to its findings. Times are in microseconds per step.
class Inspection {
public:
    Inspection(const Summary& of, const Period& inPeriod, const Coverage& trusted, const Progress& withProgress);

    const Summary& summary;
    const Profile& profile;
    const Period& period;
    const Progress& progress;
    const DependencyGraph& graph;
    const CallTree& calls;
    /// `allSteps` is all the wall time that advice may be drawn from.
    const Coverage& allSteps;
    /// `coverage` is `allSteps` without the slow steps, which have a rule of their own. The wall times, pieces and
    /// savings below are those of `coverage`.
    const Coverage coverage;
    const double stepMicros;
    const std::vector<AcceleratorUse> accelerators;
    /// Holds the kinds of the findings that earlier rules have made.
    std::set<std::string> reportedKinds;

    const Owner& ownerOf(PieceId piece) const { return graph.pieces[piece].owner; }
    bool isOnHost(PieceId piece) const;
    const CostIndex& costs() const { return costsOf(*summary.index); }
    StringId typeOf(SliceId slice) const { return profile.ops[profile.slices.op[slice]].type; }
    /// Returns the op that owns the piece, or null if no op does.
    const Op* opOf(PieceId piece) const;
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
    /// Returns the scenario in which the work that earlier findings explain takes no time.
    const Scenario& explained() const { return m_explained; }
    bool isExplained(PieceId piece) const { return m_explained.factors[piece] == 0; }
    void markExplained(const PieceTest& test);
    /// Says whether an earlier finding would change the kernel.
    bool isClaimed(SliceId kernel) const { return kernel.index < m_isClaimed.size() && m_isClaimed[kernel]; }
    void claim(SliceId kernel) { m_isClaimed.grownTo(kernel) = true; }
    /// Returns `scenario` with the pieces that pass `test` made `factor` times as long.
    Scenario scaled(Scenario scenario, const PieceTest& test, float factor) const;

    double savingOf(const Scenario& scenario) const;
    /// Returns what a scenario that builds on `explained()` saves beyond what `explained()` itself saves.
    double furtherSavingOf(const Scenario& scenario) const;
    /// Returns the saving if the pieces that pass `test` took no time. If they own too little to make a finding, it
    /// returns 0 without a replay.
    double savingWithout(const PieceTest& test) const;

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
    double predictedMicros(const Scenario& scenario) const;

    std::vector<OnPath> m_path;
    Column<SliceId, bool> m_isClaimed;
    Scenario m_explained;
    /// Caches the predicted time of a step under `m_explained`. It is none from a change of that scenario until the
    /// time is next asked for.
    mutable std::optional<double> m_explainedMicros;
    std::shared_ptr<const FigureTable<OpId>> m_opFigures;
    Figures m_allOps;
};

inline std::string wholePercent(double share)
{
    return units::percent(share, 0);
}

} // namespace opscope
