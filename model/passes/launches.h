#pragma once

#include "passes/op_table.h"
#include "passes/slice_relations.h"

/// The passes that tie an accelerator's work to the host code that asked for it.
namespace opscope {

/// Gives work the call with the same correlation id as its launcher. Where that call was not recorded, the launcher is
/// the op with the work's external id, if the file's external ids can be trusted.
void linkLaunches(ProfileBuilder& builder, const SliceRelations& relations);

/// Makes each piece of work on a stream that has no op yet a run of the op around its launch, with that op's step and
/// signature and the launch's stack. The host's runs must have their ops.
void chargeToLaunchingOps(ProfileBuilder& builder, const SliceRelations& relations, OpTable& ops);

/// TensorFlow 1 and ONNX Runtime have no correlation ids, but record an op both on the host and on the GPU. There the
/// launcher is the latest host run of the same op and step that started no later. The clocks must be aligned.
void linkLaunchesByOp(Profile& profile);

} // namespace opscope
