#pragma once

#include "command/answer.h"
#include "command/command.h"

/// Shows the window until it is closed, and returns the exit status. This and `writePicture` are the only ways into Qt,
/// so reports need no display.
namespace opscope {

int runWindow(const Command& command);
/// Draws a view off screen into the PNG file that the question's options name.
void writePicture(const Question& question, bool isSummary);

} // namespace opscope
