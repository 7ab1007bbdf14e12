#include "command/record_request.h"

#include "base/errors.h"
#include "base/text.h"
#include "base/unicode.h"

#include <fmt/format.h>

namespace opscope {
namespace {

std::int64_t parseStepCount(std::string_view name, std::string_view value, std::int64_t least)
{
    constexpr std::int64_t kMost = 1'000'000'000;
    const std::optional<std::int64_t> count = text::toInteger(text::trimmed(value));
    if (!count || *count < least || *count > kMost)
        throw UsageError(
            unicode::printable(fmt::format("--{} '{}': expected a number of steps from {} on", name, value, least)));
    return *count;
}

/// Sets the option if it is one that takes no value, and says whether it is.
bool setRecordSwitch(RecordRequest& request, std::string_view name)
{
    if (name == "stop")
        request.stopsProgram = true;
    else if (name == "memory")
        request.recordsMemory = true;
    else if (name == "no_source")
        request.storesSource = false;
    else if (name == "no_diagnosis")
        request.printsDiagnosis = false;
    else if (name == "help" || name == "h")
        request.asksForHelp = true;
    else
        return false;
    return true;
}

void setRecordOption(RecordRequest& request, std::string_view name, std::string_view value)
{
    if (name != "into" && name != "steps" && name != "skip" && name != "step_function")
        throw UsageError(unicode::printable(fmt::format(
            "record has no option --{} that takes a value; a program's own options go after --, as in opscope record "
            "--steps=3 -- python train.py --epochs 1",
            name)));
    if (value.empty())
        throw UsageError(fmt::format("--{} needs a value", name));
    if (name == "into")
        request.folder = value;
    else if (name == "steps")
        request.steps = parseStepCount(name, value, 1);
    else if (name == "skip")
        request.skip = parseStepCount(name, value, 0);
    else
        request.stepFunction = text::trimmed(value);
}

} // namespace

RecordRequest parseRecordRequest(std::span<const std::string> words)
{
    RecordRequest request;
    const auto take = [&] { return std::string_view(std::exchange(words, words.subspan(1)).front()); };
    while (!words.empty() && words.front().starts_with('-')) {
        const std::string_view word = take();
        if (word == "--")
            break;
        const std::string_view flag = word.substr(word.starts_with("--") ? 2 : 1);
        if (text::contains(flag, "="))
            setRecordOption(request, text::before(flag, "="), text::after(flag, "="));
        else if (!setRecordSwitch(request, flag))
            setRecordOption(request, flag, words.empty() || words.front() == "--" ? "" : take());
    }
    request.command.assign(words.begin(), words.end());
    if (request.command.empty() && !request.asksForHelp)
        throw UsageError("record needs a command to run, as in opscope record -- python train.py");
    return request;
}

} // namespace opscope
