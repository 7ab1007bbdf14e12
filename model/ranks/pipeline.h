#pragma once

#include "ranks/job.h"

namespace opscope {

/// Holds the bubble of one stage of a pipeline: the time in which it waits for other stages and does not compute.
struct StageBubble {
    RankId rank;
    /// The bubble of one step, as the mean over the steps in which the stage met another.
    double micros = 0;
    double shareOfStep = 0;
};

/// Returns the bubble of each rank in the period's steps, in the order of the ranks' names. The result is
/// empty for a time range, and if no send was matched with its receive.
std::vector<StageBubble> bubblesOf(const Job& job, const Period& period);

/// Returns words such as `rank0 12%, rank1 85%`. Of many stages it names those with the largest bubbles.
std::string describeBubbles(const Profile& profile, std::vector<StageBubble> bubbles);

} // namespace opscope
