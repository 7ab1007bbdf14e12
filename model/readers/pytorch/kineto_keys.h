#pragma once

#include "readers/trace/argument_keys.h"

/// These keys name the arguments that several parts of the PyTorch mapping read.
namespace opscope::kineto {

inline const NumberKey kCorrelation{"correlation"};
inline const NumberKey kExternalId{"External id", "external id"};
inline const NumberKey kDevice{"device"};
/// The device type and index say whose memory a `[memory]` instant is about. A type of 0 means the host.
inline const NumberKey kMemoryDeviceType{"Device Type"};
inline const NumberKey kMemoryDeviceIndex{"Device Id"};
inline const NumberKey kSequenceNumber{"Sequence number"};
inline const NumberKey kForwardThread{"Fwd thread id"};
inline const TextKey kInputDims{"Input Dims", "Input dims"};
inline const TextKey kGrid{"grid"};
inline const TextKey kBlock{"block"};
inline const NumberKey kRegisters{"registers per thread"};
inline const NumberKey kSharedMemory{"shared memory"};
inline const NumberKey kCopiedBytes{"bytes"};
/// A record of a wait states its own stream, the stream that it waits for, and the call that recorded the event there.
inline const NumberKey kStream{"stream"};
inline const NumberKey kAwaitedStream{"wait_on_stream"};
inline const NumberKey kEventRecord{"wait_on_cuda_event_record_corr_id"};

} // namespace opscope::kineto
