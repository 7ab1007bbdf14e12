#pragma once

#include "passes/slice_relations.h"
#include "profile/builder.h"

/// These passes find the steps, sort them and measure them.
namespace opscope {

/// Gives each slice the step of the first root on its chain of causes. A slice with no such root gets the step whose
/// interval, on its rank, holds its start or that of its launch. The slices must have their parents and launchers.
void findSteps(ProfileBuilder& builder, const SliceRelations& relations);

/// Puts the steps in the order of their numbers.
void sortSteps(Profile& profile);

/// Finds where the recording ends, what interval each rank recorded, and each step's extent and window, both for the
/// whole job and for each rank. Steps with no work in them leave the table. The clocks must be aligned.
void measureExtents(Profile& profile);

} // namespace opscope
