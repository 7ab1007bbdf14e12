#pragma once

#include "passes/op_table.h"
#include "passes/slice_relations.h"

/// These passes tie an accelerator's work to the host code that asked for it.
namespace opscope {

/// Sets the launcher of an accelerator's work to the call with the same correlation id.
/// It uses up `relations.launchCalls`, whose memory the later passes need.
void linkLaunches(ProfileBuilder& builder, SliceRelations& relations);

/// Gives work whose call was not recorded the op with its external id as its launcher, if the file's external ids can
/// be trusted.
void linkByExternalId(ProfileBuilder& builder, const SliceRelations& relations);

/// Gives each slice on a stream that has no op yet to the op around its launch, or else to the range in which another
/// thread waits for that. The slice takes that op's step and signature, and the launch's stack. The host's slices must
/// already have their ops.
void chargeToLaunchingOps(ProfileBuilder& builder, const SliceRelations& relations, OpTable& ops);

/// Finds launchers for TensorFlow 1 and ONNX Runtime, which have no correlation ids but record an op both on the host
/// and on the GPU. The launcher is the op's latest slice on the host that started no later, if that is in the same
/// step. The clocks must be aligned.
void linkLaunchesByOp(Profile& profile);

} // namespace opscope
