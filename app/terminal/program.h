#pragma once

#include "terminal/commands.h"

#include <functional>

namespace opscope {

/// Holds the functions that need the window's code. They are passed in because the terminal's code does not link it.
struct WindowFunctions {
    /// Shows the window until it is closed, and returns the exit status.
    std::function<int(const Command&)> run;
    PictureWriter writePicture;
};

/// Does what the command line asks, and returns the exit status.
int runCommandLine(int argumentCount, char** arguments, const WindowFunctions& window);

} // namespace opscope
