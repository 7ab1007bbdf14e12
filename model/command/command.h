#pragma once

#include "base/inputs.h"
#include "compare/gate.h"
#include "query/rows/report.h"
#include "query/view.h"

namespace opscope {

/// Holds a parsed command line, or a parsed line of the prompt.
struct Command {
    enum class Verb : std::uint8_t { None, Report, Advise, Sql, Reduce, Shell, Set, Help, SqlHelp, Version, Quit };

    Verb verb = Verb::None;
    /// The view that `Verb::Report` asks for.
    const View* view = &kScopeView;
    Options options;
    /// The options that were given, each as `-name=value`, so that they can be applied on top of other defaults.
    std::vector<std::string> givenOptions;
    Inputs inputs;
    Inputs baseline;
    /// The regex whose matches are the steps. It is none if it was not given, and an empty one asks for the recording's
    /// own steps.
    std::optional<std::string> stepMarker;
    /// The SQL that `-query` gives. It is none if that was not given.
    std::optional<std::string> query;
    /// The growth over the baseline, in percent, above which the command fails. It is none if no limit was given.
    std::optional<double> failAbove;
    /// The figure that `failAbove` is set against. It is none if it was not given.
    std::optional<Gate> failOn;
    /// Says whether one of tfprof's flags for input, such as `--graph_path`, was given.
    bool usesPathFlags = false;

    bool asksForText() const { return verb == Verb::Help || verb == Verb::SqlHelp || verb == Verb::Version; }
};

/// Reads `words` on top of the options in `start`. If the words name a view, its own defaults replace the options that
/// the user has not given, either in `words` or in `givenBefore`. That list is the `givenOptions` of an earlier
/// command. Throws `UsageError`.
Command parseCommand(const std::vector<std::string>& words, const Options& start = {},
                     const std::vector<std::string>& givenBefore = {});

/// Splits a line of the prompt into words. What follows `sql` needs no quotes, unless options go with it. Throws
/// `UsageError`.
std::vector<std::string> wordsOfLine(std::string_view line);

/// Returns a line that was copied from a terminal, without any prompt or the program's name before the command.
std::string_view withoutPrompt(std::string_view line);
/// Says whether a line that was copied from a terminal is a report command, `set` or `sql` with an option, such as `op
/// -min_micros 100`.
bool looksLikeCommand(std::string_view line);

} // namespace opscope
