#pragma once

#include "schedule/idle_causes.h"

namespace opscope {

/// Holds the gaps in the accelerators' work that the timeline explains.
struct IdleGaps {
    /// Holds each accelerator's gaps in order of time, by the accelerator's name.
    std::map<StringId, std::vector<ExplainedGap>> ofAccelerator;
    /// Lists the host's slices that the long gaps wait for, sorted by id.
    std::vector<SliceId> culprits;

    bool isCulprit(SliceId slice) const { return std::binary_search(culprits.begin(), culprits.end(), slice); }
};

/// Returns the gaps of the steps that a summary of `steps` covers, with the causes that it gives them. Throws
/// `UsageError` and `Cancelled`.
std::shared_ptr<const IdleGaps> idleGapsOf(const ProfileIndex& index, StepChoice steps, const Progress& progress);

/// Returns words such as `waiting for augment`. With `withPlace`, a function's file and line follow.
std::string describeCause(const Profile& profile, const ExplainedGap& gap, bool withPlace = false);
/// Returns labels for the gap, from the fullest to the shortest, such as `idle 66 ms, waiting for augment`.
std::vector<std::string> labelsOf(const Profile& profile, const ExplainedGap& gap);

} // namespace opscope
