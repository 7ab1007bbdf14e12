#pragma once

#include "command/record_request.h"

namespace opscope {

/// Runs the request's command with the recorder in it, and then prints the diagnosis. Standard output is the command's
/// alone. Returns the command's exit status, or dies of the signal that has killed it.
int runRecord(const RecordRequest& request);

} // namespace opscope
