#pragma once

#include "readers/pytorch/kineto_names.h"

namespace opscope {

/// Gives each process the rank that it came from, if the traces of several ranks were merged into one file. Their ids
/// would otherwise be mixed up, since each rank counts from the same start. No lane may have a device yet.
void separateMergedRanks(Events& events, KinetoNames& names);

} // namespace opscope
