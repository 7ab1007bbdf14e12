#pragma once

#include "base/progress.h"
#include "profile/profile_index.h"
#include "schedule/accelerator_use.h"

namespace opscope {

/// Holds an interval in which an accelerator had nothing to do, and what the host was in for most of it.
struct ExplainedGap {
    StringId accelerator;
    Interval time;
    /// The slice is that of the innermost op that the host was in. It is none if the host was in no op.
    SliceId hostSlice;
    /// `Blame` charges most of the gap to this function. It is none if no stack holds most of the gap.
    FrameId frame;
    /// Says whether the work that ends the gap had been launched by its middle, so that the host is not what it waits
    /// for.
    bool hasQueuedWork = false;
};

/// This many gaps leave out only tiny ones.
inline constexpr std::size_t kMostExplainedGaps = 20'000;

/// Returns the longest gaps of `accelerators`, which were measured over `coverage`, longest first.
std::vector<ExplainedGap> explainGaps(const ProfileIndex& index, const std::vector<AcceleratorUse>& accelerators,
                                      const Coverage& coverage, const Progress& progress,
                                      std::size_t mostGaps = kMostExplainedGaps);

} // namespace opscope
