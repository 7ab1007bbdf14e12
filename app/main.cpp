#include "base/allocator.h"
#include "terminal/help.h"
#include "terminal/shell.h"
#include "window/launch.h"

#include <csignal>

namespace {

using opscope::Command;

int dispatch(const Command& command)
{
    switch (command.verb) {
    case Command::Verb::Help:
        std::fputs(opscope::helpText().c_str(), stdout);
        return opscope::kSuccess;
    case Command::Verb::Version:
        std::puts("opscope " OPSCOPE_VERSION);
        return opscope::kSuccess;
    case Command::Verb::Report:
    case Command::Verb::Advise:
        return opscope::runOnce(command, opscope::writePicture);
    case Command::Verb::Reduce:
        return opscope::runReduce(command);
    case Command::Verb::Shell:
        return opscope::runShell(command, opscope::writePicture);
    case Command::Verb::None:
        return command.usesPathFlags ? opscope::runShell(command, opscope::writePicture) : opscope::runWindow(command);
    default:
        throw opscope::UsageError("set and quit are commands of opscope shell");
    }
}

} // namespace

int main(int argc, char** argv)
{
    // Passing a limit on file size then fails the write, which leaves no partial file, instead of killing the process.
    std::signal(SIGXFSZ, SIG_IGN);
    opscope::tuneAllocator();
    return opscope::guarded([&] { return dispatch(opscope::parseCommand({argv + 1, argv + argc})); });
}
