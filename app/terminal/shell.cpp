#include "terminal/shell.h"

#include "base/text.h"
#include "base/unicode.h"
#include "command/option_table.h"
#include "terminal/help.h"
#include "terminal/line_source.h"
#include "writers/sink.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

using Verb = Command::Verb;

void print(const std::string& text)
{
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
}

std::string listing(const Options& options)
{
    std::string list;
    for (const OptionSpec& spec : optionTable())
        list += fmt::format("-{:<31}{}\n", spec.name, unicode::printable(spec.get(options)));
    return list;
}

} // namespace

int runShell(const Command& command, const PictureWriter& writePicture)
{
    if (command.inputs.empty())
        throw UsageError("no profile was given; see opscope --help");
    if (std::count(command.inputs.paths.begin(), command.inputs.paths.end(), "-") > 0)
        throw UsageError("the shell takes its commands from standard input, so the profile cannot come from there");
    requireWritable(command.options.output.file);
    Recordings recordings{loadAndPrintNotes(command.inputs, {.keepForSql = true}),
                          loadBaselineAndPrintNotes(command.baseline)};
    Options stored = command.options;
    // Options that were set by name outweigh the defaults of a view, so the shell remembers which those are.
    std::vector<std::string> storedByName = command.givenOptions;
    std::optional<double> storedLimit = command.failAbove;
    std::optional<Gate> storedGate = command.failOn;
    std::string storedMarker = command.stepMarker.value_or("");
    bool quit = false;
    const auto run = [&](const std::string& line) -> int {
        const std::vector<std::string> words = wordsOfLine(line);
        Command next = parseCommand(words, stored, storedByName);
        if (words.empty()) {
            print(listing(stored));
            return kSuccess;
        }
        if (next.verb == Verb::None || next.verb == Verb::Shell || next.verb == Verb::Reduce ||
            next.verb == Verb::Version)
            throw UsageError(fmt::format("unknown command '{}'; try help", unicode::printable(words[0])));
        if (!next.inputs.empty())
            throw UsageError("expected only options after the command; the profile is already loaded");
        const Recordings used{recordings.index,
                              next.baseline.empty() ? recordings.baseline : loadBaselineAndPrintNotes(next.baseline)};
        const Question question{used.index, used.baseline, next.view, next.options};
        if (!next.failAbove && (next.verb == Verb::Set || question.compares()))
            next.failAbove = storedLimit;
        if (!next.failOn)
            next.failOn = storedGate;
        const std::string stepMarker = next.stepMarker.value_or(storedMarker);
        if (next.verb == Verb::Set) {
            storedMarker = stepMarker;
            storedLimit = next.failAbove;
            storedGate = next.failOn;
            stored = next.options;
            storedByName = next.givenOptions;
            recordings = used;
        }
        if (next.verb == Verb::Help || next.verb == Verb::SqlHelp)
            print(next.verb == Verb::Help ? shellHelpText() : sqlHelpText());
        if (next.verb == Verb::Sql)
            return runQueryOn(withSteps({used.index}, stepMarker).index, next);
        quit = next.verb == Verb::Quit;
        return next.verb == Verb::Report || next.verb == Verb::Advise
                   ? runOn(withSteps(used, stepMarker), next, writePicture)
                   : kSuccess;
    };

    LineSource lines;
    int worst = kSuccess;
    for (std::optional<std::string> line; !quit && (line = lines.next());) {
        const int status = text::trimmed(*line).starts_with('#') ? kSuccess : guarded([&] { return run(*line); });
        worst = status == kSuccess || lines.isInteractive() ? worst : status;
        quit = quit || worst == kInterrupted;
    }
    return worst;
}

} // namespace opscope
