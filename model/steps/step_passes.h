#pragma once

#include "passes/slice_relations.h"
#include "profile/builder.h"

/// The passes that find steps.
namespace opscope {

/// Gives each slice the step of the first root on its chain of causes. A slice with no such root gets the step whose
/// span, on its rank, holds its start or that of its launch. The runs must have their parents and launchers.
void findSteps(ProfileBuilder& builder, const SliceRelations& relations);

/// Puts the steps in the order of their numbers.
void sortSteps(Profile& profile);

/// Finds the extent of the recording and of each step, for the whole job and for each rank. The clocks must be aligned.
void measureExtents(Profile& profile);

} // namespace opscope
