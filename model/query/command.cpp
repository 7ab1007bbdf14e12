#include "query/command.h"

#include "base/errors.h"
#include "base/text.h"
#include "base/unicode.h"
#include "query/option_table.h"

#include <fmt/format.h>
#include <re2/re2.h>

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

/// Turns a `file://` URL into a path, and leaves anything else alone.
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
    else if (const OptionSpec* spec = findOption(name)) {
        spec->set(command.options, value);
        command.givenOptions.push_back(fmt::format("-{}={}", name, value));
    }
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
        throw UsageError(fmt::format("unknown option {}", unicode::printable(text::before(word, "="))));
    const bool isInline = name.size() < flag.size();
    const bool isBare = !isInline && spec != nullptr && spec->isSwitch() && (next == nullptr || !parseSwitch(*next));
    if (!isInline && !isBare && next == nullptr)
        throw UsageError(fmt::format("-{} needs a value", name));
    const std::string_view value = isInline ? text::after(flag, "=") : isBare ? std::string_view("true") : *next;
    try {
        setFlag(command, name, value);
    } catch (const UsageError& error) {
        throw UsageError(unicode::printable(fmt::format("-{} '{}': {}", name, value, error.what())));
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

std::string_view withoutPrompt(std::string_view line)
{
    static const RE2 kPrompt(R"(\s*(\$ )?(\S*(opscope|tfprof)>?\s+)?)");
    re2::StringPiece rest(line);
    RE2::Consume(&rest, kPrompt);
    return {rest.data(), rest.size()};
}

bool looksLikeCommand(std::string_view line)
{
    static const RE2 kCommand(R"(^(code|op|scope|graph|set)\s(.*\s)?--?\w)");
    return RE2::PartialMatch(withoutPrompt(line), kCommand);
}

} // namespace opscope
