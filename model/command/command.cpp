#include "command/command.h"

#include "base/errors.h"
#include "base/regex_list.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/words.h"
#include "command/option_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <uriparser/Uri.h>

namespace opscope {
namespace {

using Verb = Command::Verb;

bool readVerb(Command& command, std::string_view word)
{
    static constexpr std::array<std::pair<std::string_view, Verb>, 8> kVerbs{{{"advise", Verb::Advise},
                                                                              {"sql", Verb::Sql},
                                                                              {"reduce", Verb::Reduce},
                                                                              {"shell", Verb::Shell},
                                                                              {"set", Verb::Set},
                                                                              {"help", Verb::Help},
                                                                              {"quit", Verb::Quit},
                                                                              {"exit", Verb::Quit}}};
    if (const View* view = viewNamed(word)) {
        command.verb = Verb::Report;
        command.view = view;
        return true;
    }
    for (const auto& [spelling, verb] : kVerbs) {
        if (spelling == word) {
            command.verb = verb;
            return true;
        }
    }
    return false;
}

double parsePercent(std::string_view word)
{
    word = text::trimmed(word);
    word.remove_prefix(word.starts_with('+') ? 1 : 0);
    word = text::trimmed(word.substr(0, word.size() - (word.ends_with('%') ? 1 : 0)));
    double percent = 0;
    const auto parsed = std::from_chars(word.data(), word.data() + word.size(), percent);
    if (parsed.ec != std::errc() || parsed.ptr != word.data() + word.size() || !std::isfinite(percent) || percent < 0)
        throw UsageError("expected a percentage such as 5%");
    return percent;
}

Gate parseGate(std::string_view word)
{
    constexpr auto kKeys = std::to_array<std::string_view>({"micros", "wall_micros", "peak_bytes"});
    const auto found = std::ranges::find(kKeys, text::lowered(text::trimmed(word)));
    if (found == kKeys.end())
        throw UsageError("expected micros, wall_micros or peak_bytes");
    return static_cast<Gate>(found - kKeys.begin());
}

/// Turns a `file://` URL into a path, and leaves anything else alone.
std::string pathOfArgument(std::string_view argument)
{
    constexpr std::string_view kScheme = "file://";
    if (!argument.starts_with(kScheme))
        return std::string(argument);
    // A host may stand between the scheme and the path.
    const std::size_t pathStart = std::min(argument.find('/', kScheme.size()), argument.size());
    std::string path(argument.substr(pathStart));
    const char* const end = uriUnescapeInPlaceA(path.data());
    path.resize(static_cast<std::size_t>(end - path.data()));
    return path;
}

/// Splits a list of files at its commas, unless the whole list is the name of a file that exists.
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

std::string checkedRegex(std::string_view written)
{
    std::string regex(written);
    const RegexList checked({regex});
    return regex;
}

bool isPathFlag(std::string_view name)
{
    return name == "profile_path" || name == "graph_path" || name == "op_log_path" || name == "run_meta_path" ||
           name == "checkpoint_path";
}

void setFlag(Command& command, std::string_view name, std::string_view value)
{
    const auto append = [](std::vector<std::string>& to, const std::vector<std::string>& more) {
        to.insert(to.end(), more.begin(), more.end());
    };
    command.usesPathFlags = command.usesPathFlags || isPathFlag(name);
    if (name == "run_meta_path")
        append(command.inputs.orderedRunMetadata, splitFiles(value));
    else if (name == "checkpoint_path" && !value.empty())
        command.inputs.paths.push_back(pathOfArgument(value) + (value.ends_with(".index") ? "" : ".index"));
    else if (isPathFlag(name) && !value.empty())
        command.inputs.paths.push_back(pathOfArgument(value));
    else if (name == "baseline" && !value.empty())
        append(command.baseline.paths, splitFiles(value));
    else if (name == "baseline")
        throw UsageError("expected a file or folder");
    else if (name == "step_marker")
        command.stepMarker = checkedRegex(value);
    else if (name == "query")
        command.query = value;
    else if (name == "fail_on")
        command.failOn = parseGate(value);
    else if (name == "fail_above")
        command.failAbove = parsePercent(value);
    else if (const OptionSpec* spec = findOption(name)) {
        spec->set(command.options, value);
        command.givenOptions.push_back(fmt::format("-{}={}", name, value));
    }
}

/// Reads one flag and its value into `command`. Returns how many of the following words it took, which is 0 or 1.
std::size_t readFlag(Command& command, std::string_view word, const std::string* next)
{
    const std::string_view flag = word.substr(word.starts_with("--") ? 2 : 1);
    const std::string_view name = text::before(flag, "=");
    if (name == "help" || name == "h" || name == "version") {
        const Verb help = command.verb == Verb::Sql ? Verb::SqlHelp : Verb::Help;
        command.verb = name == "version" ? Verb::Version : help;
        return 0;
    }
    const OptionSpec* spec = findOption(name);
    if (spec == nullptr && !isPathFlag(name) && name != "baseline" && name != "fail_above" && name != "fail_on" &&
        name != "step_marker" && name != "query")
        throw UsageError(fmt::format("unknown option {}", unicode::printable(text::before(word, "="))));
    const bool isInline = name.size() < flag.size();
    const bool isSwitch = spec != nullptr && spec->isSwitch();
    // A switch takes the next word only if that is true or false.
    const bool takesNext = !isInline && (!isSwitch || (next != nullptr && parseSwitch(*next)));
    if (takesNext && next == nullptr)
        throw UsageError(fmt::format("-{} needs a value", name));
    std::string_view value = "true";
    if (isInline)
        value = text::after(flag, "=");
    else if (takesNext)
        value = *next;
    try {
        setFlag(command, name, value);
    } catch (const UsageError& error) {
        throw UsageError(unicode::printable(fmt::format("-{} '{}': {}", name, value, error.what())));
    }
    return takesNext ? 1 : 0;
}

/// Sets each option for which the view has a default of its own, unless the user has given it.
void applyViewDefaults(Command& command)
{
    const Options defaults = defaultsOf(command.view);
    for (const OptionSpec& spec : optionTable()) {
        const std::string opening = fmt::format("-{}=", spec.name);
        const auto setsIt = [&](const std::string& given) { return given.starts_with(opening); };
        if (spec.get(defaults) != spec.get(Options()) && std::ranges::none_of(command.givenOptions, setsIt))
            spec.set(command.options, spec.get(defaults));
    }
}

/// Refuses what a query would ignore. The first `storedCount` options were set earlier, for other commands too.
void checkSqlCommand(const Command& command, std::size_t storedCount)
{
    if (!command.query)
        throw UsageError("sql needs a query, as in -query 'select name, dur from slice'; opscope sql --help lists the "
                         "tables");
    if (!command.baseline.empty() || command.failAbove || command.failOn)
        throw UsageError("sql reads one recording, and compares with no baseline");
    for (const std::string& given : std::span(command.givenOptions).subspan(storedCount)) {
        if (!given.starts_with("-output=") && !given.starts_with("-peak_"))
            throw UsageError(
                fmt::format("sql takes no {}; the query itself chooses and sorts its rows", text::before(given, "=")));
    }
}

} // namespace

Command parseCommand(const std::vector<std::string>& words, const Options& start,
                     const std::vector<std::string>& givenBefore)
{
    Command command{.options = start, .givenOptions = givenBefore};
    bool flagsEnded = false;
    bool expectsVerb = true;
    for (std::size_t at = 0; at < words.size() && !command.asksForText(); ++at) {
        const std::string& word = words[at];
        if (!flagsEnded && word == "--") {
            flagsEnded = true;
        } else if (!flagsEnded && word.size() > 1 && word[0] == '-') {
            at += readFlag(command, word, at + 1 < words.size() ? &words[at + 1] : nullptr);
        } else {
            // Only the first word that is no option can be the verb.
            const bool isVerb = expectsVerb && !flagsEnded && readVerb(command, word);
            expectsVerb = false;
            if (!isVerb)
                command.inputs.paths.push_back(pathOfArgument(word));
        }
    }
    if (command.verb == Verb::Report)
        applyViewDefaults(command);
    if (command.verb == Verb::Sql)
        checkSqlCommand(command, givenBefore.size());
    else if (command.query && !command.asksForText())
        throw UsageError("-query goes with the command sql, as in opscope sql INPUT -query SQL");
    return command;
}

std::vector<std::string> wordsOfLine(std::string_view line)
{
    // One dash starts an option, and two start a comment of SQL unless a name follows them.
    static const RE2 kBareQuery(R"((?s)\s*sql\s+((?:[^-\s]|--\s).*))", RE2::Latin1);
    static const RE2 kFlag(R"(\s--?query[\s=])", RE2::Latin1);
    if (std::string query; RE2::FullMatch(line, kBareQuery, &query) && !RE2::PartialMatch(line, kFlag))
        return {"sql", "-query", query};
    return splitWords(line);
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
    static const RE2 kCommand(fmt::format(R"(^({}|set|sql)\s(.*\s)?--?\w)", fmt::join(viewNames(), "|")));
    return RE2::PartialMatch(withoutPrompt(line), kCommand);
}

} // namespace opscope
