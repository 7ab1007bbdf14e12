#pragma once

#include "readers/pytorch/autograd_threads.h"
#include "readers/pytorch/kineto_names.h"

namespace opscope {

/// Assigns an op to each slice of the host's ops and runtime calls. The op's scope is the modules and ops around the
/// slice, and its stack is the Python frames around it. A backward op takes both from the forward op whose gradient it
/// computes.
void nameKinetoOps(Events& events, const SliceRelations& relations, KinetoNames& names, const AutogradThreads& autograd,
                   OpTable& ops);

} // namespace opscope
