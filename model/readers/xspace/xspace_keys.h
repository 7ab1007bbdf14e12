#pragma once

#include "readers/trace/argument_keys.h"

/// These keys name the stats that several parts of the XSpace reader use.
namespace opscope::xspace {

inline const TextKey kTfOp{"tf_op"};
inline const NumberKey kCorrelation{"correlation_id"};
inline const TextKey kKernelDetails{"kernel_details"};
inline const TextKey kCopyDetails{"memcpy_details"};
/// Holds an event's short label. An XSpace has it beside the name and not as a stat, so the spelling is opscope's own.
inline const TextKey kDisplayName{"opscope.display_name"};
/// Holds the bytes of an op that are in HBM. An XSpace has them within a message, so this spelling is opscope's own
/// too.
inline const NumberKey kHbmBytes{"opscope.hbm_bytes"};

} // namespace opscope::xspace
