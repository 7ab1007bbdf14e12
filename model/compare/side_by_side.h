#pragma once

#include "query/question.h"
#include "query/rows/report.h"
#include "schedule/utilisation.h"

namespace opscope {

/// Holds one headline figure of a recording and of its baseline. A side is none if it did not record the figure.
struct ComparedFigure {
    /// The figure's name for scripts, which must stay stable.
    std::string_view key;
    std::string_view title;
    Unit unit = Unit::Micros;
    std::optional<double> before;
    std::optional<double> now;
    bool isBetterHigher = false;

    std::string describe(std::optional<double> side) const;
    /// Returns the change as text, such as `+1.20ms (+12.5%)`. It is empty unless both sides have the figure.
    std::string describeChange() const;
    /// Returns 1 if the figure got worse, -1 if it got better, and 0 if it is the same or unknown.
    int worsening() const;
};

struct SideBySide {
    /// The figures are wall time, the accelerators' mean busy time and exposed communication, their utilisation, and
    /// peak memory. Times are per step, unless the steps are summed. A figure that neither side has is left out.
    std::vector<ComparedFigure> figures;
    Utilisation baselineUtilisation;
};

/// Returns the headline figures of both sides. `comparison` must be the answer to `question`, and must have wall time.
SideBySide compareHeadlines(const Question& question, const Report& comparison);

} // namespace opscope
