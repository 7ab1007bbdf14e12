#pragma once

#include "terminal/commands.h"

namespace opscope {

/// Runs a prompt like tfprof's, and returns the exit status. If the commands come from a pipe, the status is that of
/// the last command that failed.
int runShell(const Command& command, const PictureWriter& writePicture);

} // namespace opscope
