#pragma once

#include "diagnosis/findings/inspection.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

/// Finds the work on which one rank spends more time than the others, as far as that holds up the job. Work is the same
/// on two ranks if it has the same stack, op type and kernel. Times are in microseconds per step.
class RankExcess {
public:
    RankExcess(const Inspection& inspection, RankId rank);

    double micros = 0;
    /// The part of `micros` in work that the other ranks do not do at all.
    double microsOnlyHere = 0;
    /// Each stack's excess includes that of its callees.
    Column<StackId, double> byStack;
    std::map<StringId, double> byType;

    /// Returns the scenario in which the rank has no excess. What only that rank does is removed. More of the same work
    /// can only be shared out, and then every rank does the mean.
    Scenario evenedOut() const;
    /// Says whether the piece is the rank's, and of work that is mostly excess.
    bool isMostlyExcess(PieceId piece) const;
    /// Returns the most time-consuming input shapes of an op type on the rank and on the others, if the rank's inputs
    /// are clearly larger.
    std::optional<std::pair<StringId, StringId>> largerShapesOf(StringId type) const;

private:
    using Work = std::tuple<StackId, StringId, StringId>;
    struct Times {
        double own = 0;
        double meanOfOthers = 0;
        double onPath = 0;

        double excess() const { return std::clamp(own - meanOfOthers, 0.0, onPath); }
        bool isOnlyHere() const { return meanOfOthers < own / 10; }
    };

    std::optional<Work> workOf(PieceId piece) const;
    /// Returns the times of the piece's work, or null if the rank has no excess in that work.
    const Times* excessOf(PieceId piece) const;

    const Inspection& m_inspection;
    RankId m_rank;
    double m_rankCount;
    std::map<Work, Times> m_times;
    absl::flat_hash_map<std::pair<Work, RankId>, double> m_microsOnRank;
};

} // namespace opscope
