#pragma once

#include "passes/slice_relations.h"
#include "profile/builder.h"

/// These passes correct times that an accelerator cannot have had. Each correction adds a note. The slices must already
/// have their launchers.
namespace opscope {

/// Ends a kernel at the start of the next one on its stream, if it was recorded as outlasting later ones.
void endRunawayKernels(ProfileBuilder& builder, const SliceRelations& relations, const Clock& clock);

/// Moves all slices of a device later if its work starts before it is launched.
void correctEarlyClocks(ProfileBuilder& builder, const SliceRelations& relations, const Clock& clock);

} // namespace opscope
