#pragma once

#include "query/options.h"
#include "readers/inputs.h"

namespace opscope {

/// A parsed command line, or a line of the prompt.
struct Command {
    enum class Verb : std::uint8_t { None, Report, Advise, Shell, Set, Help, Version, Quit };

    Verb verb = Verb::None;
    /// For `Verb::Report`.
    View view = View::Scope;
    Options options;
    Inputs inputs;
    Inputs baseline;
    /// In percent.
    std::optional<double> failAbove;
    /// Some input came by one of tfprof's flags, such as `--graph_path`.
    bool usesPathFlags = false;
};

/// Reads `words` on top of the options in `start`. Throws `UsageError`.
Command parseCommand(const std::vector<std::string>& words, const Options& start = {});

} // namespace opscope
