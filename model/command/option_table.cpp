#include "command/option_table.h"

#include "base/errors.h"
#include "base/regex_list.h"
#include "base/text.h"
#include "base/units.h"
#include "measures/measures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace opscope {
namespace {

using Words = std::vector<std::string_view>;

template <class Value>
Value expect(const std::optional<Value>& parsed, std::string_view wanted)
{
    if (!parsed)
        throw UsageError(fmt::format("expected {}", wanted));
    return *parsed;
}

/// Returns the word trimmed and in lower case, since keywords may be typed in any case and with blanks around them.
std::string asKeyword(std::string_view word)
{
    return text::lowered(text::trimmed(word));
}

/// Returns the key that the word stands for. A measure may also go by the name that JSON and CSV print for it.
std::string asKey(std::string_view word)
{
    std::string key = asKeyword(word);
    const auto measure = std::ranges::find(measures(), key, &Measure::fieldName);
    return measure == measures().end() ? key : std::string(measure->key);
}

/// Replaces a leading `~` by the home folder. A shell does that only at the start of a word, and not after `outfile=`.
std::string withHomeExpanded(std::string_view path)
{
    const char* home = std::getenv("HOME");
    return path.starts_with("~/") && home != nullptr ? std::string(home).append(path.substr(1)) : std::string(path);
}

std::size_t positionIn(const Words& words, std::string_view word)
{
    const auto found = std::find(words.begin(), words.end(), asKeyword(word));
    if (found == words.end())
        throw UsageError(fmt::format("expected one of {}", fmt::join(words, ", ")));
    return static_cast<std::size_t>(found - words.begin());
}

/// Returns an option whose value is an enum. `choices` has a word for each enumerator, in order and separated by `|`.
template <class Enum>
OptionSpec choice(std::string_view name, std::string_view choices, std::string_view help, Enum Options::*member)
{
    return {
        name, choices, help,
        [=](Options& o, std::string_view word) {
            o.*member = static_cast<Enum>(positionIn(text::split(choices, "|"), word));
        },
        [=](const Options& o) { return std::string(text::split(choices, "|")[static_cast<std::size_t>(o.*member)]); }};
}

OptionSpec toggle(std::string_view name, std::string_view help, bool Options::*member)
{
    return {name, "", help,
            [=](Options& o, std::string_view word) { o.*member = expect(parseSwitch(word), "true or false"); },
            [=](const Options& o) { return o.*member ? "true" : "false"; }};
}

OptionSpec regexes(std::string_view name, std::string_view help, Regexes Options::*member)
{
    return {name, "REGEXES", help,
            [=](Options& o, std::string_view list) {
                Regexes patterns = splitRegexes(list);
                const RegexList checked(patterns);
                o.*member = std::move(patterns);
            },
            [=](const Options& o) { return fmt::to_string(fmt::join(o.*member, ",")); }};
}

Wide parseMinimum(Figure figure, std::string_view word)
{
    if (isTime(figure))
        return expect(units::parseTime(word), "a time such as 250, 1.5ms or 2s");
    if (measureOf(figure).unit == Unit::Bytes)
        return expect(units::parseBytes(word), "a size such as 1500, 1.5KB or 2GiB");
    return expect(units::parseCount(word), "a number such as 1500, 1.5k or 2m");
}

OptionSpec minimum(std::string_view name, Figure figure, std::string_view help)
{
    const bool takesTime = isTime(figure);
    const auto index = static_cast<std::size_t>(figure);
    return {
        name, takesTime ? "TIME" : "N", help,
        [=](Options& o, std::string_view word) { o.minimum[index] = parseMinimum(figure, word); },
        [=](const Options& o) { return units::exactMicros(o.minimum[index], takesTime ? units::kPicosPerMicro : 1); }};
}

StepChoice parseStep(std::string_view written)
{
    const std::string word = asKeyword(written);
    using Kind = StepChoice::Kind;
    if (const auto number = text::toInteger(word))
        return *number < 0 ? StepChoice{Kind::Mean} : StepChoice{Kind::One, *number};
    if (word == "default")
        return {Kind::Default};
    if (word == "mean")
        return {Kind::Mean};
    if (word == "steady")
        return {Kind::Steady};
    if (word == "all")
        return {Kind::All};
    if (word == "none")
        return {Kind::Stepless};
    throw UsageError("expected a step number, -1 for the mean, steady, all or none");
}

std::string spellingOf(StepChoice choice)
{
    switch (choice.kind) {
    case StepChoice::Kind::Default:
        return "default";
    case StepChoice::Kind::Mean:
        return "-1";
    case StepChoice::Kind::Steady:
        return "steady";
    case StepChoice::Kind::All:
        return "all";
    case StepChoice::Kind::Stepless:
        return "none";
    case StepChoice::Kind::One:
        break;
    }
    return std::to_string(choice.number);
}

OptionSpec step(std::string_view name, std::string_view help, StepChoice Options::*member)
{
    return {name, "N|-1|steady|all|none", help, [=](Options& o, std::string_view word) { o.*member = parseStep(word); },
            [=](const Options& o) { return spellingOf(o.*member); }};
}

void setTimeRange(Options& options, std::string_view word)
{
    constexpr std::string_view kWanted = "two rising times such as 100:2.5ms";
    if (word.empty())
        return options.timeRange.reset();
    const TimeRange range{expect(units::parseTime(text::before(word, ":")), kWanted),
                          expect(units::parseTime(text::after(word, ":")), kWanted)};
    options.timeRange = expect(range.fromPicos < range.toPicos ? std::optional(range) : std::nullopt, kWanted);
}

std::string getTimeRange(const Options& options)
{
    if (!options.timeRange)
        return {};
    return units::exactMicros(options.timeRange->fromPicos, units::kPicosPerMicro) + ":" +
           units::exactMicros(options.timeRange->toPicos, units::kPicosPerMicro);
}

void setInstant(Options& options, std::string_view word)
{
    if (const std::string keyword = asKeyword(word); keyword == "peak" || keyword == "end")
        options.at = {keyword == "peak" ? Instant::Kind::Peak : Instant::Kind::End};
    else
        options.at = {Instant::Kind::Time, expect(units::parseTime(word), "peak, end or a time such as 2.5ms")};
}

std::string getInstant(const Options& options)
{
    if (options.at.kind == Instant::Kind::Time)
        return units::exactMicros(options.at.picos, units::kPicosPerMicro);
    return options.at.kind == Instant::Kind::Peak ? "peak" : "end";
}

void setSelect(Options& options, std::string_view list)
{
    decltype(options.select) keys;
    for (const std::string& word : splitRegexes(list)) {
        const std::string key = asKey(word);
        if (key.empty())
            continue;
        positionIn(selectKeys(), key);
        keys.insert(key);
    }
    options.select = keys;
}

const Words& formatNames()
{
    static const Words kNames{"stdout", "json", "csv", "timeline", "pprof", "png", "profile", "html", "none", "file"};
    return kNames;
}

void setOutput(Options& options, std::string_view word)
{
    using Format = Output::Format;
    constexpr std::string_view kKey = "outfile=";
    const std::string type = word.empty() ? "stdout" : asKeyword(text::before(word, ":"));
    const std::string_view setting = text::after(word, ":");
    const std::size_t position = positionIn(formatNames(), type);
    Output output{type == "file" ? Format::Text : static_cast<Format>(position),
                  withHomeExpanded(text::after(setting, kKey))};
    const bool takesFile = type != "stdout" && type != "none";
    if (!setting.empty() && (!takesFile || !setting.starts_with(kKey) || output.file.empty()))
        throw UsageError(takesFile ? fmt::format("expected {}:outfile=FILE", type)
                                   : fmt::format("{} takes no settings", type));
    const bool mayBePrinted =
        output.format == Format::Json || output.format == Format::Csv || output.format == Format::Html;
    if (takesFile && output.file.empty() && !mayBePrinted) {
        // As at tfprof's prompt, a file that was set before is kept when only the type changes.
        output.file = options.output.file;
        if (output.file.empty())
            throw UsageError(fmt::format("expected {}:outfile=FILE", type));
    }
    options.output = output;
}

std::string getOutput(const Options& options)
{
    const Output& output = options.output;
    const std::string_view type = formatNames()[static_cast<std::size_t>(output.format)];
    return output.file.empty() ? std::string(type)
                               : fmt::format("{}:outfile={}", type == "stdout" ? "file" : type, output.file);
}

/// Parses `REGEX=FACTOR`, which may follow the name of a view as in `@op:aten::mm=0.5`, and may go on to name
/// ranks as in `aten::mm=0.5@rank3`.
WhatIf parseWhatIf(std::string_view word)
{
    constexpr double kLargestFactor = 1000;
    const std::size_t equals = word.rfind('=');
    const std::string_view change = equals == std::string_view::npos ? "" : word.substr(equals + 1);
    const std::string_view factor = text::trimmed(text::before(change, "@"));
    WhatIf whatIf{.regex = std::string(word.substr(0, equals))};
    if (text::contains(change, "@"))
        whatIf.ranks = text::after(change, "@");
    if (change.ends_with('@'))
        throw UsageError("expected a rank after the @, as in aten::mm=0.5@rank3");
    const auto parsed = std::from_chars(factor.data(), factor.data() + factor.size(), whatIf.factor);
    const bool isNumber = parsed.ec == std::errc() && parsed.ptr == factor.data() + factor.size();
    if (!isNumber || !(whatIf.factor >= 0 && whatIf.factor <= kLargestFactor) || whatIf.regex.empty())
        throw UsageError("expected REGEX=FACTOR with a factor from 0 to 1000, such as aten::mm=0.5 for twice as fast");

    if (word.starts_with('@'))
        whatIf.view = viewNamed(text::before(word.substr(1), ":"));
    if (whatIf.view != nullptr)
        whatIf.regex = std::string(text::after(whatIf.regex, ":"));
    const RegexList checked({whatIf.regex, whatIf.ranks});
    return whatIf;
}

/// Adds the what-ifs in `list` to those that the options have. An empty list clears them.
void addWhatIfs(Options& options, std::string_view list)
{
    std::vector<WhatIf> whatIfs = list.empty() ? std::vector<WhatIf>() : options.whatIfs;
    for (const std::string& word : splitRegexes(list))
        whatIfs.push_back(parseWhatIf(word));
    options.whatIfs = std::move(whatIfs);
}

std::string getWhatIfs(const Options& options)
{
    std::vector<std::string> words;
    for (const WhatIf& whatIf : options.whatIfs) {
        const std::string view = whatIf.view != nullptr ? fmt::format("@{}:", whatIf.view->name) : "";
        words.push_back(fmt::format("{}{}={}{}{}", view, whatIf.regex, whatIf.factor, whatIf.ranks.empty() ? "" : "@",
                                    whatIf.ranks));
    }
    return fmt::to_string(fmt::join(words, ","));
}

/// Returns an option that sets one of the peaks. An empty value, or 0, leaves that peak to the device table.
OptionSpec peak(std::string_view name, std::string_view help, double PeakChoice::*member)
{
    const auto set = [=](Options& options, std::string_view written) {
        constexpr double kSmallest = 1e-6;
        constexpr double kLargest = 1e9;
        const std::string_view word = text::trimmed(written);
        double value = 0;
        const auto parsed = std::from_chars(word.data(), word.data() + word.size(), value);
        const bool isNumber = word.empty() || (parsed.ec == std::errc() && parsed.ptr == word.data() + word.size());
        if (!isNumber || !(value == 0 || (value >= kSmallest && value <= kLargest)))
            throw UsageError("expected a number above 0, such as 989.4");
        options.peaks.*member = value;
    };
    return {name, "N", help, set, [=](const Options& o) { return fmt::to_string(o.peaks.*member); }};
}

std::vector<OptionSpec> makeTable()
{
    return {
        {"max_depth", "N|all", "Levels to show, the root included; in op and kernels, N + 1 rows",
         [](Options& o, std::string_view word) {
             o.maxDepth = asKeyword(word) == "all"
                              ? Options::kAnyDepth
                              : std::clamp<std::int64_t>(expect(text::toInteger(word), "a whole number or all"), -1,
                                                         Options::kAnyDepth);
         },
         [](const Options& o) { return o.maxDepth == Options::kAnyDepth ? "all" : std::to_string(o.maxDepth); }},
        minimum("min_bytes", Figure::RequestedBytes, "Hide rows that request fewer bytes"),
        minimum("min_peak_bytes", Figure::PeakBytes, "Hide rows with fewer bytes in use at their peak"),
        minimum("min_residual_bytes", Figure::ResidualBytes, "Hide rows that leave fewer bytes allocated"),
        minimum("min_output_bytes", Figure::OutputBytes, "Hide rows whose outputs have fewer bytes"),
        minimum("min_micros", Figure::Time, "Hide rows with less time"),
        minimum("min_accelerator_micros", Figure::AcceleratorTime, "Hide rows with less accelerator time"),
        minimum("min_cpu_micros", Figure::CpuTime, "Hide rows with less CPU time"),
        minimum("min_params", Figure::Parameters, "Hide rows with fewer parameters"),
        minimum("min_float_ops", Figure::Flops, "Hide rows with fewer floating-point operations"),
        minimum("min_occurrence", Figure::Ops, "Hide op types with fewer ops, and other rows with fewer runs"),
        choice("threshold_on", "default|self|total",
               "What the minimums test; by default total in code and graph, else self", &Options::thresholdOn),
        step("step", "One step, the mean of all or of the steady ones, their sum, or what lies outside them",
             &Options::step),
        {"time_range", "A:B", "Count only the time between A and B, from the start of the recording", setTimeRange,
         getTimeRange},
        {"order_by", "KEY", "Sort by name, a measure such as micros, or delta when comparing",
         [](Options& o, std::string_view word) {
             o.orderBy = word.empty() ? word : orderKeys()[positionIn(orderKeys(), asKey(word))];
         },
         [](const Options& o) { return o.orderBy; }},
        choice("order_on", "default|self|total", "What is sorted; by default total. The op view always sorts by self",
               &Options::orderOn),
        toggle("reverse", "Sort the other way round", &Options::reverse),
        regexes("account_type_regexes", "Count only ops whose type or device matches; this changes totals",
                &Options::accountTypes),
        regexes("start_name_regexes", "Begin at the topmost rows that match", &Options::startNames),
        regexes("trim_name_regexes", "Drop everything below rows that match", &Options::trimNames),
        regexes("show_name_regexes", "Show only rows that match", &Options::showNames),
        regexes("hide_name_regexes", "Hide rows that match, but not their children", &Options::hideNames),
        toggle("account_displayed_op_only", "Make totals the sum of the rows shown; not in the code view",
               &Options::accountDisplayedOnly),
        {"select", "KEYS", "The columns of a text report, and further measures for any output", setSelect,
         [](const Options& o) { return fmt::to_string(fmt::join(o.select, ",")); }},
        {"output", "TYPE[:outfile=F]", "stdout, file, json, csv, html, timeline, pprof, png, profile or none",
         setOutput, getOutput},
        choice("compat", "none|tf2", "Follow the defaults and columns of tfprof in TensorFlow 2", &Options::compatTf2),
        {"source_text", "", "Make the source line part of a code row's name",
         [](Options& o, std::string_view word) { o.sourceText = expect(parseSwitch(word), "true or false"); },
         [](const Options& o) { return o.showsSource() ? "true" : "false"; }},
        toggle("fold_library", "Leave library frames out of the code view, so their time lands on your lines",
               &Options::foldLibrary),
        toggle("bottom_up", "Start the code view at the innermost lines, with their callers beneath",
               &Options::bottomUp),
        toggle("merge_repeats", "In scope and code, make one row of siblings that differ only in a number",
               &Options::mergeRepeats),
        toggle("open_repeats", "List each repeat below such a row, in place of the sums of what is inside them",
               &Options::openRepeats),
        choice("group_by", "none|op|device|shape|kernel", "Split each op type or kernel", &Options::groupBy),
        {"what_if", "REGEX=FACTOR",
         "Predict the step if the rows that match took FACTOR times as long; FACTOR@RANK changes one rank; may be "
         "repeated",
         addWhatIfs, getWhatIfs},
        peak("peak_teraflops", "The accelerator's peak for every type of number, in place of the device table's",
             &PeakChoice::teraflops),
        peak("peak_gb_per_s", "Its memory bandwidth, in place of the device table's", &PeakChoice::gbPerSecond),
        toggle("roofline", "Split the op view by shape and give its rates; with -output png, draw the chart",
               &Options::roofline),
        {"at", "peak|end|TIME", "The moment whose live memory is shown, within the step or the time range", setInstant,
         getInstant},
        {"pool", "NAME", "The device whose memory is shown; by default the fullest that is counted",
         [](Options& o, std::string_view word) { o.pool = word; }, [](const Options& o) { return o.pool; }},
        choice("memory_by", "code|scope|op|class", "What the rows of the memory view are", &Options::memoryBy),
        step("baseline_step", "The step to compare with; by default the same as -step", &Options::baselineStep),
        regexes("baseline_account_type_regexes", "The ops to compare with, such as another rank's",
                &Options::baselineAccountTypes),
    };
}

Words withMeasureKeys(Words keys)
{
    for (const Measure& measure : measures())
        keys.push_back(measure.key);
    for (const View* view : views()) {
        for (const Measure& measure : view->ownMeasures) {
            if (std::ranges::count(keys, measure.key) == 0)
                keys.push_back(measure.key);
        }
    }
    return keys;
}

} // namespace

std::span<const OptionSpec> optionTable()
{
    static const std::vector<OptionSpec> kTable = makeTable();
    return kTable;
}

const OptionSpec* findOption(std::string_view name)
{
    const auto table = optionTable();
    const auto found =
        std::find_if(table.begin(), table.end(), [&](const OptionSpec& spec) { return spec.name == name; });
    return found == table.end() ? nullptr : &*found;
}

std::vector<std::string> wordsOf(const Options& options, const View* view)
{
    Options defaults = defaultsOf(view);
    std::vector<std::string> words;
    for (const OptionSpec& spec : optionTable()) {
        const std::string value = spec.get(options);
        if (value == spec.get(defaults))
            continue;
        // `-compat` changes the defaults of what follows it.
        spec.set(defaults, value);
        words.push_back(fmt::format("-{}", spec.name));
        words.push_back(value);
    }
    return words;
}

Words selectKeys()
{
    return withMeasureKeys({"device", "op_types", "input_shapes"});
}

Words orderKeys()
{
    return withMeasureKeys(
        {"name", "delta", kWallChangeKey, "percent", "baseline", "device", "op_types", "function", "source"});
}

std::optional<bool> parseSwitch(std::string_view word)
{
    const std::string lower = text::lowered(word);
    if (lower == "true" || lower == "t" || lower == "yes" || lower == "y" || lower == "1")
        return true;
    if (lower == "false" || lower == "f" || lower == "no" || lower == "n" || lower == "0")
        return false;
    return std::nullopt;
}

} // namespace opscope
