#pragma once

#include "base/wide.h"

#include <cstdint>

namespace opscope {

struct StepChoice {
    /// The default is the mean for tfprof's files and the sum for traces. `Stepless` is what lies outside all steps.
    enum class Kind : std::uint8_t { Default, Mean, All, One, Stepless };

    Kind kind = Kind::Default;
    std::int64_t number = 0;

    bool operator==(const StepChoice&) const = default;
};

/// From the start of the recording.
struct TimeRange {
    Wide fromPicos = 0;
    Wide toPicos = 0;

    bool operator==(const TimeRange&) const = default;
};

} // namespace opscope
