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
    SliceId hostSlice;
    /// This is the function that `Blame` charges most of the gap to. It is none if no stack holds most of it.
    FrameId frame;
};

/// Returns the longest gaps of `accelerators`, which were measured over `coverage`, longest first. Their number is
/// limited, which leaves out only specks.
std::vector<ExplainedGap> explainGaps(const ProfileIndex& index, const std::vector<AcceleratorUse>& accelerators,
                                      const Coverage& coverage, const Progress& progress);

} // namespace opscope
