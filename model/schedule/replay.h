#pragma once

#include "profile/profile_index.h"
#include "schedule/critical_path.h"
#include "steps/coverage.h"

#include <set>

namespace opscope {

/// A scenario is a change to a recording. It applies within the wall time that is replayed, and nowhere else.
struct Scenario {
    explicit Scenario(const DependencyGraph& graph) : factors(graph.pieces.size(), 1), unblocked(graph.pieces.size()) {}

    /// Adds the changes of `other` to this scenario's.
    void add(const Scenario& other);

    /// The length of each piece is multiplied by its factor.
    Column<PieceId, float> factors;
    /// Marks the calls that do not wait for an accelerator in this scenario.
    Column<PieceId, bool> unblocked;
    /// No other rank waits for these in the scenario, as if they were never the last.
    std::set<RankId> notAwaited;
};

/// Runs the dependency graph of all ranks again under a scenario. Each piece starts as long after the last of its
/// predecessors as it did in the recording. So with no change the recorded time comes back, and a smaller factor never
/// gives a longer step.
class Replay {
public:
    /// The arguments must outlive the replay. Throws `Cancelled`.
    Replay(const ProfileIndex& index, const Coverage& coverage, const Scenario& scenario, const Progress& progress);

    /// Returns the predicted wall time of a step, as the mean over ranks.
    double microsPerStep() const;

    /// Returns how many ticks later than recorded the point is reached. It may also be the start of its piece.
    double shiftOf(Point point) const;

    /// Calls `use(owner, microsPerStep)` for each segment of the critical path under the scenario, to the end of the
    /// rank at this position of the coverage. The times of all ranks add up to their mean.
    void forEachOwner(std::size_t position, const std::function<void(const Owner&, double)>& use) const;

private:
    struct Outcome {
        std::vector<Point> finish;
        double ticks = 0;
        /// Says whether the host's own work for the steps takes longer than the graph says that the steps do.
        bool isBoundByHost = false;
    };

    /// Holds how long the host works for a rank's covered steps, and how much longer the scenario makes that.
    struct HostWork {
        double recordedTicks = 0;
        double addedTicks = 0;
    };

    /// Holds the wall time of one rank that is replayed.
    struct RankWindows {
        IntervalSet own{{}};
        /// The scenario applies in the rank's own windows, and between its steps while other ranks wait in theirs.
        IntervalSet changed{{}};
        IntervalSet waitsMayGo{{}};
        IntervalSet setApart{{}};
        /// The interval of `changed` that the last piece was in. The next is mostly in it too, which saves a search.
        mutable Interval recent;
    };
    /// Holds the arrival that comes last to a rendezvous, and how many ticks later than recorded that lets transfers
    /// start.
    struct LastArrival {
        PieceId piece;
        double shift = 0;
    };

    void findWindows();
    double slackOf(Point source, Ticks latest) const;
    double shiftOfPiece(PieceId piece) const;
    double shiftOfTransfer(PieceId piece, const Edge& edge);
    double shiftByOwnArrival(PieceId transfer) const;
    bool waitsFor(PieceId piece, const Edge& edge) const;
    Ticks changedTicksIn(RankId rank, Interval time) const;
    HostWork hostWorkOf(const RankCoverage& rank) const;
    Outcome outcomeOf(const RankCoverage& rank, HostWork hostWork) const;
    template <class Use>
    void forEachHostPiece(const RankCoverage& rank, const Use& use) const;

    const ProfileIndex& m_index;
    const Profile& m_profile;
    const DependencyGraph& m_graph;
    const Coverage& m_coverage;
    const Scenario& m_scenario;
    const Progress& m_progress;
    Column<RankId, RankWindows> m_windows;
    bool m_setsApart = false;
    /// Holds how many ticks later than recorded each piece starts.
    Column<PieceId, double> m_shifts;
    /// An entry is none until the first transfer of its rendezvous is replayed.
    Column<RendezvousId, std::optional<LastArrival>> m_lastArrivals;
    std::vector<Outcome> m_outcomes;
};

} // namespace opscope
