#pragma once

#include "terminal/commands.h"

#include <functional>

namespace opscope {

/// What the program leaves to the window's code, which the terminal's does not link.
struct WindowFunctions {
    /// Shows the window until it is closed, and returns the exit status.
    std::function<int(const Command&)> run;
    PictureWriter writePicture;
};

/// Does what the command line asks, and returns the exit status.
int runCommandLine(int argumentCount, char** arguments, const WindowFunctions& window);

} // namespace opscope
