#pragma once

#include "readers/pytorch/kineto_details.h"
#include "readers/pytorch/kineto_names.h"

namespace opscope {

/// Makes each of the host's ops and runtime calls a run of an op. Its scope is the modules and ops around it, and its
/// stack the Python frames around it. A backward op takes both from the forward op whose gradient it computes.
void nameKinetoOps(Events& events, const SliceRelations& relations, KinetoNames& names, KinetoDetails& details,
                   OpTable& ops);

} // namespace opscope
