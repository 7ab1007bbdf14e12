#pragma once

#include "query/question.h"
#include "query/rows/report.h"
#include "schedule/utilisation.h"

namespace opscope {

/// One headline figure of a run and of its baseline. A side is none if it did not record the figure.
struct ComparedFigure {
    /// Stable, for scripts.
    std::string_view key;
    std::string_view title;
    Unit unit = Unit::Micros;
    std::optional<double> before;
    std::optional<double> now;
    bool isBetterHigher = false;

    std::string describe(std::optional<double> side) const;
    /// Such as `+1.20ms (+12.5%)`; empty unless both sides have the figure.
    std::string describeChange() const;
    /// 1 if it got worse, -1 if it got better, and 0 if it is the same or unknown.
    int worsening() const;
};

struct SideBySide {
    /// Wall time, the accelerators' mean busy time and exposed communication, their utilisation, and peak memory. Times
    /// are per step. A figure that neither side has is left out.
    std::vector<ComparedFigure> figures;
    Utilisation baselineUtilisation;
};

/// `comparison` is the answer to `question`, and has wall time.
SideBySide compareHeadlines(const Question& question, const Report& comparison);

} // namespace opscope
