#include "terminal/line_source.h"

#include "base/text.h"
#include "base/user_folders.h"
#include "command/option_table.h"

#include <editline/readline.h>
#include <fmt/format.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <iostream>

namespace opscope {
namespace {

/// Returns the words that may follow `before`, which is the line so far.
std::vector<std::string> completionsAfter(std::string_view before)
{
    const std::string_view previous = text::afterLast(text::trimmed(before.substr(0, before.rfind(' ') + 1)), " ");
    if (previous.empty()) {
        std::vector<std::string_view> verbs = viewNames();
        verbs.insert(verbs.end(), {"advise", "sql", "set", "help", "quit"});
        return {verbs.begin(), verbs.end()};
    }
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

/// Returns the path of the history file, and creates its folder.
std::string historyFile()
{
    const std::filesystem::path folder = userStateFolder();
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    return folder / "history";
}

/// Reads a line from the terminal, or returns none at the end of the input. Ctrl+C drops the line and prompts again, so
/// that a profile that took long to load is not lost.
std::optional<std::string> typedLine()
{
    static volatile std::sig_atomic_t interrupted = 0;
    struct sigaction action {};
    action.sa_handler = [](int) { interrupted = 1; };
    sigaction(SIGINT, &action, nullptr);
    do {
        interrupted = 0;
        const std::unique_ptr<char, decltype(&std::free)> typed(readline("opscope> "), std::free);
        if (typed)
            return typed.get();
        std::fputs("\n", stdout);
    } while (interrupted != 0);
    return std::nullopt;
}

} // namespace

LineSource::LineSource() : m_interactive(isatty(STDIN_FILENO) != 0)
{
    if (!m_interactive)
        return;
    static char breaks[] = " ,"; // NOLINT(modernize-avoid-c-arrays): libedit wants a writable C string
    std::setlocale(LC_CTYPE, "");
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = breaks;
    rl_basic_word_break_characters = breaks;
    m_historyFile = historyFile();
    using_history();
    stifle_history(1000);
    read_history(m_historyFile.c_str());
}

std::optional<std::string> LineSource::next()
{
    if (std::string line; !m_interactive)
        return std::getline(std::cin, line) ? std::optional(line) : std::nullopt;
    std::optional<std::string> line = typedLine();
    if (line && !text::trimmed(*line).empty()) {
        add_history(line->c_str());
        write_history(m_historyFile.c_str());
    }
    return line;
}

} // namespace opscope
