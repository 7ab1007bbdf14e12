#pragma once

#include "profile/profile.h"

namespace opscope {

/// Makes one step number mean one step on all ranks. This pass acts only where each rank counts its own steps.
///
/// One rank may then have started recording a step after the others. Ranks that share a collective are in the same
/// step, so each rank is renumbered as most of its collectives say. A job that is held whole and one that was reduced
/// get the same numbers.
void alignStepsOfRanks(Profile& profile);

} // namespace opscope
