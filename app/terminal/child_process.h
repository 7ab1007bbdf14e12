#pragma once

#include <functional>
#include <string>
#include <system_error>
#include <vector>

namespace opscope {

/// Says how a program has ended.
struct Ending {
    int status = 0;
    /// The signal that has killed the program, or 0 if it has exited.
    int signal = 0;
};

/// Is thrown if a program cannot be started.
struct CannotStart : std::system_error {
    using std::system_error::system_error;
};

/// Runs a program as if it stood in the place of this process: with its terminal, its files and its environment, and
/// getting the signals that are sent to it. Calls `meanwhile` a few times a second. Throws `CannotStart`.
Ending runInOwnPlace(const std::vector<std::string>& command, const std::function<void()>& meanwhile);

/// Ends this process by the same signal if one has killed the program, and else returns the program's exit status.
int endLikewise(const Ending& ending);

} // namespace opscope
