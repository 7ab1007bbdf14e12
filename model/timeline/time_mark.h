#pragma once

#include "steps/step_choice.h"

#include <string>

namespace opscope {

/// A moment or a range that the user has named. It holds no id, so it still means the same after the recording has been
/// read again.
struct TimeMark {
    std::string name;
    /// A moment has no length.
    TimeRange time;

    bool operator==(const TimeMark&) const = default;
};

} // namespace opscope
