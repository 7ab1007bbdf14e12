#pragma once

#include "base/inputs.h"
#include "compare/gate.h"
#include "query/rows/report.h"
#include "query/view.h"

namespace opscope {

/// A parsed command line, or a line of the prompt.
struct Command {
    enum class Verb : std::uint8_t { None, Report, Advise, Reduce, Shell, Set, Help, Version, Quit };

    Verb verb = Verb::None;
    /// For `Verb::Report`.
    const View* view = &kScopeView;
    Options options;
    /// The options that were given, each as `-name=value`, to apply on top of other defaults.
    std::vector<std::string> givenOptions;
    Inputs inputs;
    Inputs baseline;
    /// The regex whose matches are the steps; empty for the recording's own.
    std::optional<std::string> stepMarker;
    /// In percent.
    std::optional<double> failAbove;
    /// What that limit is set against.

    std::optional<Gate> failOn;
    /// Some input came by one of tfprof's flags, such as `--graph_path`.
    bool usesPathFlags = false;
};

/// Reads `words` on top of the options in `start`. The defaults of the view that they name replace those, except for
/// the ones in `givenBefore`, which is the `givenOptions` of an earlier command. Throws `UsageError`.
Command parseCommand(const std::vector<std::string>& words, const Options& start = {},
                     const std::vector<std::string>& givenBefore = {});

/// A line that was copied from a terminal, without any prompt or the program's name before the command.
std::string_view withoutPrompt(std::string_view line);
/// Whether such a line is a report command with an option, such as `op -min_micros 100`.
bool looksLikeCommand(std::string_view line);

} // namespace opscope
