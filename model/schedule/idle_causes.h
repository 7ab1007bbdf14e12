#pragma once

#include "base/progress.h"
#include "profile/profile_index.h"
#include "schedule/accelerator_use.h"

namespace opscope {

/// A stretch in which an accelerator had nothing to do, and what the host was in for most of it.
struct ExplainedGap {
    StringId accelerator;
    Interval time;
    /// The innermost op; none if the host was in no op.
    RunId hostRun;
    /// The innermost frame of the user's code; empty if none was recorded.
    std::string frame;
};

/// The longest gaps, longest first, up to a number that leaves out only specks. The thread that launched the work
/// after a gap is asked first, then the one that started an op last.
std::vector<ExplainedGap> explainGaps(const ProfileIndex& index, const std::vector<AcceleratorUse>& accelerators,
                                      const Progress& progress);

} // namespace opscope
