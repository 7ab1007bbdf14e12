#pragma once

#include "readers/trace/events.h"

/// A producer that opscope does not know may record an accelerator's work. Adding that to the sums could count time
/// twice, and ignoring it would blame the host for the wait. So its time is marked as unknown.
namespace opscope {

/// Says whether a process's name is that of an accelerator, such as `NPU 0`.
bool namesAccelerator(std::string_view processName);

/// Marks a slice that is not summed as an accelerator's to be work of an unknown kind, and adds a note.
void markUnknownWork(Events& events, SliceId slice);

} // namespace opscope
