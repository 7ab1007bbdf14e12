#include "terminal/program.h"

#include "base/allocator.h"
#include "terminal/help.h"
#include "terminal/record.h"
#include "terminal/shell.h"

#include <csignal>

namespace opscope {
namespace {

int dispatch(const Command& command, const WindowFunctions& window)
{
    switch (command.verb) {
    case Command::Verb::Help:
        std::fputs(helpText().c_str(), stdout);
        return kSuccess;
    case Command::Verb::SqlHelp:
        std::fputs(sqlHelpText().c_str(), stdout);
        return kSuccess;
    case Command::Verb::Version:
        std::puts("opscope " OPSCOPE_VERSION);
        return kSuccess;
    case Command::Verb::Report:
    case Command::Verb::Advise:
        return runOnce(command, window.writePicture);
    case Command::Verb::Sql:
        return runQuery(command);
    case Command::Verb::Reduce:
        return runReduce(command);
    case Command::Verb::Shell:
        return runShell(command, window.writePicture);
    case Command::Verb::None:
        return command.usesPathFlags ? runShell(command, window.writePicture) : window.run(command);
    default:
        throw UsageError("set and quit are commands of opscope shell");
    }
}

int record(const RecordRequest& request)
{
    if (!request.asksForHelp)
        return runRecord(request);
    std::fputs(recordHelpText().c_str(), stdout);
    return kSuccess;
}

} // namespace

int runCommandLine(int argumentCount, char** arguments, const WindowFunctions& window)
{
    const std::vector<std::string> words(arguments + 1, arguments + argumentCount);
    tuneAllocator();
    if (!words.empty() && words.front() == "record")
        return guarded([&] { return record(parseRecordRequest(std::span(words).subspan(1))); });
    // With this signal ignored, a write past the limit on file size fails instead of killing the process, so no partial
    // file is left.
    std::signal(SIGXFSZ, SIG_IGN);
    return guarded([&] { return dispatch(parseCommand(words), window); });
}

} // namespace opscope
