#pragma once

#include "schedule/activity.h"

#include <string>
#include <vector>

namespace opscope {

/// Holds what a replay predicts for a set of what-ifs. Times are per step.
struct Prediction {
    double recordedMicros = 0;
    double predictedMicros = 0;
    /// Splits the predicted wall time by activity.
    WallSplit split;
    /// Names the op type or function that would own the most time of whatever then bounds the step. It may be empty.
    std::string nextOwner;
    /// Lists the what-ifs' regexes that match no row.
    std::vector<std::string> unmatched;
    /// Counts the ranks that the job has and the recording lacks, if it has collectives.
    std::int64_t missingRankCount = 0;
    bool isPerStep = false;
};

/// A bound is the kind of work that limits a step most.
enum class Bound : std::uint8_t { Accelerator, Host, Input, Communication, Waiting };

inline constexpr std::array kBounds{Bound::Accelerator, Bound::Host, Bound::Input, Bound::Communication,
                                    Bound::Waiting};

Bound boundOf(Activity activity);
/// Returns the group that owns most of the split.
Bound boundOf(const WallSplit& split);
double microsOf(const WallSplit& split, Bound bound);
/// Returns the bound's name for scripts: `gpu`, `host`, `input`, `communication` or `waiting`.
std::string_view keyOf(Bound bound);
/// Returns the bound's name for use in a sentence, such as `the GPU` or `input`.
std::string_view phraseOf(Bound bound);

/// Returns a sentence that says what follows from ranks that were not recorded, with a blank before it. It is empty if
/// the count is 0.
std::string describeMissingRanks(std::int64_t count);

/// Returns the prediction in words, such as these:
/// `Predicted: 700us a step instead of 1.00ms (-30.0%). It would then be bound by the GPU, with mm first.`
std::string describe(const Prediction& prediction);

} // namespace opscope
