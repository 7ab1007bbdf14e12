#pragma once

#include "readers/trace/argument_keys.h"

/// The arguments that several parts of the PyTorch mapping read.
namespace opscope::kineto {

inline const NumberKey kSequenceNumber{"Sequence number"};
inline const NumberKey kForwardThread{"Fwd thread id"};

} // namespace opscope::kineto
