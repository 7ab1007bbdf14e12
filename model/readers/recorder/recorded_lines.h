#pragma once

#include "readers/recorder/recorder_data.h"
#include "readers/recorder/recorder_frames.h"

namespace opscope {

/// Adds a slice for each line that the user's functions ran, inside the slice of the function. The lines of a call
/// cover all of it. The events must be sorted, and are sorted again afterwards.
void addRecordedLines(Events& events, const RecorderData& data, const SteppingThread& thread);

} // namespace opscope
