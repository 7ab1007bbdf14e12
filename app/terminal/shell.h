#pragma once

#include "terminal/commands.h"

namespace opscope {

/// tfprof's prompt. From a pipe, the status is that of the last command that failed.
int runShell(const Command& command, const PictureWriter& writePicture);

} // namespace opscope
