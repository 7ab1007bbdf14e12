#include "query/command.h"

#include "profile/text.h"
#include "query/option_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

namespace opscope {
namespace {

using Verb = Command::Verb;

bool readVerb(Command& command, std::string_view word)
{
    static constexpr std::array<std::pair<std::string_view, Verb>, 6> kVerbs{{{"advise", Verb::Advise},
                                                                              {"shell", Verb::Shell},
                                                                              {"set", Verb::Set},
                                                                              {"help", Verb::Help},
                                                                              {"quit", Verb::Quit},
                                                                              {"exit", Verb::Quit}}};
    if (const auto view = viewNamed(word)) {
        command.verb = Verb::Report;
        command.view = *view;
    }
    for (const auto& verb : kVerbs)
        command.verb = verb.first == word ? verb.second : command.verb;
    return command.verb != Verb::None;
}

double parsePercent(std::string_view word)
{
    word.remove_suffix(word.ends_with('%') ? 1 : 0);
    double percent = 0;
    const auto parsed = std::from_chars(word.data(), word.data() + word.size(), percent);
    if (parsed.ec != std::errc() || parsed.ptr != word.data() + word.size() || !std::isfinite(percent) || percent < 0)
        throw UsageError("expected a percentage such as 5%");
    return percent;
}

/// A comma separates files, unless the whole is the name of one.
std::vector<std::string> splitFiles(std::string_view list)
{
    if (std::error_code ignored; std::filesystem::exists(list, ignored))
        return {std::string(list)};
    std::vector<std::string> files;
    for (const std::string_view part : text::split(list, ",")) {
        if (!part.empty())
            files.push_back(pathOfArgument(part));
    }
    return files;
}

bool isPathFlag(std::string_view name)
{
    return name == "profile_path" || name == "graph_path" || name == "op_log_path" || name == "run_meta_path";
}

void setFlag(Command& command, std::string_view name, std::string_view value)
{
    const auto append = [](std::vector<std::string>& to, const std::vector<std::string>& more) {
        to.insert(to.end(), more.begin(), more.end());
    };
    command.usesPathFlags = command.usesPathFlags || isPathFlag(name);
    if (name == "run_meta_path")
        append(command.inputs.orderedRuns, splitFiles(value));
    else if (isPathFlag(name) && !value.empty())
        command.inputs.paths.push_back(pathOfArgument(value));
    else if (name == "baseline" && !value.empty())
        append(command.baseline.paths, splitFiles(value));
    else if (name == "baseline")
        throw UsageError("expected a file or folder");
    else if (name == "fail_above")
        command.failAbove = parsePercent(value);
    else if (const OptionSpec* spec = findOption(name))
        spec->set(command.options, value);
}

/// Returns how many of the following words it took.
std::size_t readFlag(Command& command, std::string_view word, const std::string* next)
{
    const std::string_view flag = word.substr(word.starts_with("--") ? 2 : 1);
    const std::string_view name = text::before(flag, "=");
    if (name == "help" || name == "h" || name == "version") {
        command.verb = name == "version" ? Verb::Version : Verb::Help;
        return 0;
    }
    if (name == "checkpoint_path")
        throw UsageError("--checkpoint_path is not supported yet");
    const OptionSpec* spec = findOption(name);
    if (spec == nullptr && !isPathFlag(name) && name != "baseline" && name != "fail_above")
        throw UsageError(fmt::format("unknown option {}", text::printable(text::before(word, "="))));
    const bool isInline = name.size() < flag.size();
    const bool isBare = !isInline && spec != nullptr && spec->isSwitch() && (next == nullptr || !parseSwitch(*next));
    if (!isInline && !isBare && next == nullptr)
        throw UsageError(fmt::format("-{} needs a value", name));
    const std::string_view value = isInline ? text::after(flag, "=") : isBare ? std::string_view("true") : *next;
    try {
        setFlag(command, name, value);
    } catch (const UsageError& error) {
        throw UsageError(text::printable(fmt::format("-{} '{}': {}", name, value, error.what())));
    }
    return isInline || isBare ? 0 : 1;
}

} // namespace

Command parseCommand(const std::vector<std::string>& words, const Options& start)
{
    Command command{.options = start};
    bool flagsEnded = false;
    bool expectsVerb = true;
    for (std::size_t at = 0; at < words.size() && command.verb != Verb::Help && command.verb != Verb::Version; ++at) {
        const std::string& word = words[at];
        if (!flagsEnded && word == "--")
            flagsEnded = true;
        else if (!flagsEnded && word.size() > 1 && word[0] == '-')
            at += readFlag(command, word, at + 1 < words.size() ? &words[at + 1] : nullptr);
        else if (!std::exchange(expectsVerb, false) || flagsEnded || !readVerb(command, word))
            command.inputs.paths.push_back(pathOfArgument(word));
    }
    return command;
}

std::vector<std::string> splitWords(std::string_view line)
{
    std::vector<std::string> words;
    bool inWord = false;
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char c = line[at];
        const char next = at + 1 < line.size() ? line[at + 1] : '\0';
        if (quote == 0 && (text::isBlank(c) || (c == '\\' && next == '\n'))) {
            inWord = false;
            continue;
        }
        if (!std::exchange(inWord, true))
            words.emplace_back();
        if (c == '\\' && quote != '\'' && (next == '"' || (quote == 0 && (next == '\'' || next == ' '))))
            words.back() += line[++at];
        else if (c == quote || (quote == 0 && (c == '\'' || c == '"')))
            quote = quote == 0 ? c : '\0';
        else
            words.back() += c;
    }
    if (quote != 0)
        throw UsageError("a quote is not closed");
    return words;
}

std::string joinWords(const std::vector<std::string>& words)
{
    const auto isPlain = [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
               std::string_view("_-+=:,./%@").find(c) != std::string_view::npos;
    };
    std::string line;
    for (const std::string& word : words) {
        line += line.empty() ? "" : " ";
        if (!word.empty() && std::all_of(word.begin(), word.end(), isPlain))
            line += word;
        else
            line += fmt::format("'{}'", fmt::join(text::split(word, "'"), R"('\'')"));
    }
    return line;
}

std::string pathOfArgument(std::string_view argument)
{
    constexpr std::string_view kScheme = "file://";
    if (!argument.starts_with(kScheme))
        return std::string(argument);
    const std::string_view encoded = argument.substr(std::min(argument.find('/', kScheme.size()), argument.size()));
    std::string path;
    for (std::size_t at = 0; at < encoded.size(); ++at) {
        unsigned byte = 0;
        const char* const digits = encoded.data() + at + 1;
        const bool escaped = encoded[at] == '%' && at + 2 < encoded.size() &&
                             std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        path += escaped ? static_cast<char>(byte) : encoded[at];
        at += escaped ? 2 : 0;
    }
    return path;
}

} // namespace opscope
