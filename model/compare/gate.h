#pragma once

#include "compare/noise.h"
#include "query/question.h"
#include "query/rows/change.h"

namespace opscope {

/// Holds how the time of a whole step changed. A job's step is that of its slowest rank.
struct StepChange {
    double beforeMicros = 0;
    Change change;
    /// Says whether either side has several ranks.
    bool isOfJob = false;
    /// Says whether the times are of steps that ran without the profiler.
    bool isUnprofiled = false;
};

/// Returns the change of all that the question counts, whatever rows it shows. It is none if a side has no times. The
/// wall time of two whole steady steps is that of the true steps, if both sides have one.
std::optional<StepChange> compareSteps(const Question& question, Timing timing, const Progress& progress);

/// Names the figure that `--fail_above` sets its limit against.
enum class Gate : std::uint8_t { Time, WallTime, PeakBytes };

struct Judgement {
    bool isRegression = false;
    /// Describes the growth. It is empty if that is within the limit.
    std::string words;
};

/// Returns the figure that is judged unless the user names one: the true step if it can be, and else total op time.
Gate usualGate(const Question& question);

/// Judges whether the figure grew by more than `percent`, and by more than the noise. Throws `FileError` if no fair
/// verdict is possible, and `Cancelled`.
Judgement judgeGrowth(const Question& question, Gate gate, double percent, const Progress& progress);

} // namespace opscope
