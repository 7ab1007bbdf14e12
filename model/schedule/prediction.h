#pragma once

#include "schedule/activity.h"

#include <string>
#include <vector>

namespace opscope {

/// What a replay says about a set of what-ifs. Times are per step.
struct Prediction {
    double recordedMicros = 0;
    double predictedMicros = 0;
    /// The changed step by activity, and the op type or function that would own most of it; that may be empty.
    WallSplit split;
    std::string nextOwner;
    /// The regexes that match no row.
    std::vector<std::string> unmatched;
    bool isPerStep = false;
};

/// What limits a step most.
enum class Bound : std::uint8_t { Accelerator, Host, Input, Communication, Waiting };

Bound boundOf(const WallSplit& split);
double microsOf(const WallSplit& split, Bound bound);
/// `gpu`, `host`, `input`, `communication` or `waiting`.
std::string_view keyOf(Bound bound);
/// Such as `the GPU` or `input`.
std::string_view phraseOf(Bound bound);

/// Such as `Predicted: 700us a step instead of 1.00ms (-30.0%). It would then be bound by the GPU, and most by mm.`
std::string describe(const Prediction& prediction);

} // namespace opscope
