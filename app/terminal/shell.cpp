#include "base/text.h"
#include "base/unicode.h"
#include "base/words.h"
#include "query/option_table.h"
#include "terminal/commands.h"

#include <editline/readline.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <iostream>

namespace opscope {
namespace {

using Verb = Command::Verb;

/// The words that may follow `before`, the line so far.
std::vector<std::string> completionsAfter(std::string_view before)
{
    const std::string_view previous = text::afterLast(text::trimmed(before.substr(0, before.rfind(' ') + 1)), " ");
    if (previous.empty())
        return {"code", "op", "scope", "graph", "advise", "set", "help", "quit"};
    if (previous == "-select" || previous == "-order_by") {
        const auto keys = previous == "-select" ? selectKeys() : orderKeys();
        return {keys.begin(), keys.end()};
    }
    std::vector<std::string> names;
    for (const OptionSpec& spec : optionTable())
        names.push_back(fmt::format("-{}", spec.name));
    return names;
}

char** complete(const char* start, int /*from*/, int to)
{
    static std::vector<std::string> matches;
    matches = completionsAfter({rl_line_buffer, static_cast<std::size_t>(to)});
    std::erase_if(matches, [&](const std::string& word) { return !word.starts_with(start); });
    rl_attempted_completion_over = 1;
    return rl_completion_matches(start, [](const char*, int position) {
        return position < std::ssize(matches) ? strdup(matches[static_cast<std::size_t>(position)].c_str()) : nullptr;
    });
}

/// Reads lines with editing and history from a terminal, and plainly from anything else.
class LineSource {
public:
    LineSource() : m_interactive(isatty(STDIN_FILENO) != 0)
    {
        if (!m_interactive)
            return;
        static char breaks[] = " ,"; // NOLINT(modernize-avoid-c-arrays): libedit wants a writable C string
        std::setlocale(LC_CTYPE, "");
        rl_attempted_completion_function = complete;
        rl_completer_word_break_characters = breaks;
        rl_basic_word_break_characters = breaks;
        const char* state = std::getenv("XDG_STATE_HOME");
        const char* home = std::getenv("HOME");
        if (state != nullptr || home != nullptr) {
            const auto folder =
                (state != nullptr ? std::filesystem::path(state) : std::filesystem::path(home) / ".local/state") /
                "opscope";
            std::error_code ignored;
            std::filesystem::create_directories(folder, ignored);
            m_historyFile = folder / "history";
        }
        using_history();
        stifle_history(1000);
        read_history(m_historyFile.c_str());
    }

    bool isInteractive() const { return m_interactive; }

    std::optional<std::string> next()
    {
        std::string line;
        if (!m_interactive)
            return std::getline(std::cin, line) ? std::optional(line) : std::nullopt;
        // Ctrl+C drops the line, not the profile that took long to load.
        static volatile std::sig_atomic_t interrupted = 0;
        struct sigaction action {};
        action.sa_handler = [](int) { interrupted = 1; };
        sigaction(SIGINT, &action, nullptr);
        for (;;) {
            interrupted = 0;
            const std::unique_ptr<char, decltype(&std::free)> typed(readline("opscope> "), std::free);
            if (typed) {
                line = typed.get();
                break;
            }
            std::fputs("\n", stdout);
            if (interrupted == 0)
                return std::nullopt;
        }
        if (!text::trimmed(line).empty()) {
            add_history(line.c_str());
            write_history(m_historyFile.c_str());
        }
        return line;
    }

private:
    bool m_interactive;
    std::string m_historyFile;
};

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
    Recordings recordings{loadAloud(command.inputs, true), loadAloud(command.baseline, false)};
    Options stored = command.options;
    bool quit = false;
    const auto run = [&](const std::string& line) -> int {
        const std::vector<std::string> words = splitWords(line);
        const Command next = parseCommand(words, stored);
        if (words.empty()) {
            print(listing(stored));
            return kSuccess;
        }
        if (next.verb == Verb::None || next.verb == Verb::Shell || next.verb == Verb::Version)
            throw UsageError(fmt::format("unknown command '{}'; try help", unicode::printable(words[0])));
        if (!next.inputs.empty())
            throw UsageError("expected only options after the command; the profile is already loaded");
        const Recordings used{recordings.index,
                              next.baseline.empty() ? recordings.baseline : loadAloud(next.baseline, false)};
        if (next.verb == Verb::Set) {
            stored = next.options;
            recordings = used;
        }
        if (next.verb == Verb::Help)
            print(shellHelpText());
        quit = next.verb == Verb::Quit;
        return next.verb == Verb::Report || next.verb == Verb::Advise ? runOn(used, next, writePicture) : kSuccess;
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
