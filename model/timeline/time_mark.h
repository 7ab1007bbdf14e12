#pragma once

#include "steps/step_choice.h"

#include <string>

namespace opscope {

/// A mark is a moment or a range that the user has named. It holds no id, so it still means the same after the
/// recording has been read again.
struct TimeMark {
    std::string name;
    /// The range has no length if the mark is a moment.
    TimeRange time;

    bool operator==(const TimeMark&) const = default;
};

} // namespace opscope
