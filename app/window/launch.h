#pragma once

#include "command/answer.h"
#include "command/command.h"

/// The two ways into Qt. Nothing else that the terminal runs touches it, so reports need no display.
namespace opscope {

int runWindow(const Command& command);
/// Draws a view off screen into the PNG file that the question's options name.
void writePicture(const Question& question, bool isSummary);

} // namespace opscope
