#include "sql/functions.h"

#include "base/unicode.h"
#include "sql/nanos.h"
#include "sql/percentile_values.h"
#include "sql/schema.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace opscope {
namespace {

using FunctionArguments = std::span<sqlite3_value*>;
using FunctionBody = void (*)(sqlite3_context*, FunctionArguments);

SqlConnection& connectionOf(sqlite3_context* context)
{
    return *static_cast<SqlConnection*>(sqlite3_user_data(context));
}

/// Is the callback through which SQLite calls `body`.
template <FunctionBody body>
void callGuarded(sqlite3_context* context, int count, sqlite3_value** values)
{
    const FunctionArguments arguments(values, static_cast<std::size_t>(count));
    if (connectionOf(context).guard([&] { body(context, arguments); }) != SQLITE_OK)
        sqlite3_result_error_code(context, SQLITE_ERROR);
}

template <FunctionBody body>
void callGuardedForResult(sqlite3_context* context)
{
    callGuarded<body>(context, 0, nullptr);
}

bool anyIsNull(FunctionArguments arguments)
{
    return std::ranges::any_of(arguments, [](sqlite3_value* each) { return sqlite3_value_type(each) == SQLITE_NULL; });
}

/// Returns a value that is not NULL as text.
std::string_view textInArgument(sqlite3_value* value)
{
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
    if (text == nullptr)
        throw std::bad_alloc();
    return {text, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

void extractArgument(sqlite3_context* context, FunctionArguments arguments)
{
    if (anyIsNull(arguments))
        return;
    if (sqlite3_value_type(arguments[0]) != SQLITE_INTEGER)
        throw UsageError("extract_arg takes an arg_set_id first, as in extract_arg(arg_set_id, 'args.stream')");
    setResult(context,
              connectionOf(context).arguments.find(sqlite3_value_int64(arguments[0]), textInArgument(arguments[1])));
}

void matchRegex(sqlite3_context* context, FunctionArguments arguments)
{
    if (anyIsNull(arguments))
        return;
    // SQLite keeps the compiled regex for as long as the pattern stays the same.
    const auto* kept = static_cast<const RE2*>(sqlite3_get_auxdata(context, 0));
    std::unique_ptr<RE2> compiled =
        kept != nullptr ? nullptr : std::make_unique<RE2>(textInArgument(arguments[0]), RE2::Quiet);
    const RE2& regex = kept != nullptr ? *kept : *compiled;
    if (!regex.ok())
        throw UsageError(fmt::format("regexp: {}", unicode::printable(regex.error())));
    setResult(context, sqlInteger(RE2::PartialMatch(textInArgument(arguments[1]), regex)));
    if (compiled)
        sqlite3_set_auxdata(context, 0, compiled.release(), [](void* held) { delete static_cast<RE2*>(held); });
}

struct PercentileOfGroup {
    PercentileValues values;
    std::optional<double> percent;
};

/// Returns the place in which SQLite keeps the address of the group's state. It holds null at first.
PercentileOfGroup*& percentileIn(sqlite3_context* context)
{
    void* place = sqlite3_aggregate_context(context, sizeof(void*));
    return place != nullptr ? *static_cast<PercentileOfGroup**>(place) : throw std::bad_alloc();
}

std::optional<double> numberInArgument(sqlite3_value* value)
{
    const int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? std::optional(sqlite3_value_double(value)) : std::nullopt;
}

void addToPercentile(sqlite3_context* context, FunctionArguments arguments)
{
    constexpr double kMedianPercent = 50;
    PercentileOfGroup*& group = percentileIn(context);
    if (group == nullptr)
        group = new PercentileOfGroup;
    const double percent = arguments.size() == 1 ? kMedianPercent : numberInArgument(arguments[1]).value_or(-1);
    if (percent < 0 || percent > 100 || percent != group->percent.value_or(percent))
        throw UsageError("percentile takes one number from 0 to 100 for all rows, as in percentile(dur, 99)");
    group->percent = percent;
    if (anyIsNull(arguments))
        return;
    const std::optional<double> number = numberInArgument(arguments[0]);
    if (!number || !std::isfinite(*number))
        throw UsageError("median and percentile take only finite numbers and NULL");
    group->values.add(*number);
}

/// A window loses its rows in the order in which it got them.
void removeFromPercentile(sqlite3_context* context, FunctionArguments arguments)
{
    PercentileOfGroup* group = percentileIn(context);
    if (!anyIsNull(arguments) && group != nullptr)
        group->values.removeOldest();
}

void givePercentile(sqlite3_context* context, FunctionArguments /*arguments*/)
{
    if (PercentileOfGroup* group = percentileIn(context); group != nullptr && group->percent)
        setResult(context, orNull(group->values.percentile(*group->percent)));
}

void finishPercentile(sqlite3_context* context, FunctionArguments arguments)
{
    const std::unique_ptr<PercentileOfGroup> freed(percentileIn(context));
    givePercentile(context, arguments);
}

/// Returns the end of the last event or sample. The profile's own end leaves out what adds to no sum.
Ticks lastMomentOf(const ProfileIndex& index)
{
    struct LastMoment {
        Ticks time = 0;
    };
    const auto find = [&profile = index.profile()] {
        Ticks time = profile.end;
        for (const SliceId slice : profile.slices.ids())
            time = std::max(time, profile.slices.end(slice));
        for (const InstantEvent& instant : profile.instants)
            time = std::max(time, instant.time);
        for (const Counter& counter : profile.counters)
            time = std::max(time, counter.samples.empty() ? 0 : counter.samples.back().time);
        return LastMoment{time};
    };
    return index.cached<LastMoment>(find).time;
}

void giveTraceStart(sqlite3_context* context, FunctionArguments /*arguments*/)
{
    setResult(context, SqlNanos(connectionOf(context).source.profile()).at(0));
}

void giveTraceEnd(sqlite3_context* context, FunctionArguments /*arguments*/)
{
    const ProfileIndex& index = *connectionOf(context).source.index;
    setResult(context, SqlNanos(index.profile()).at(lastMomentOf(index)));
}

void giveTraceLength(sqlite3_context* context, FunctionArguments /*arguments*/)
{
    const ProfileIndex& index = *connectionOf(context).source.index;
    setResult(context, SqlNanos(index.profile()).length(lastMomentOf(index)));
}

} // namespace

std::span<const SqlFunctionHelp> sqlFunctions()
{
    static constexpr auto kFunctions = std::to_array<SqlFunctionHelp>({
        {"extract_arg(arg_set_id, key)", "The value of one argument, such as `'args.correlation'`."},
        {"median(x)", "The middle value, or the mean of the middle two. It works over a window too."},
        {"percentile(x, percent)", "The value that lies `percent` of the way through the sorted values. Between two of "
                                   "them it is interpolated, which the column `p99_micros` of the views is not."},
        {"regexp(pattern, text)",
         "1 if RE2 finds the pattern anywhere in the text. `text regexp pattern` is the same."},
        {"trace_start()", "The `ts` from which the timeline and `-time_range` count."},
        {"trace_end()", "The `ts` at which the recording ends."},
        {"trace_dur()", "The length of the recording."},
    });
    return kFunctions;
}

void addFunctions(SqlConnection& connection)
{
    constexpr int kFlags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    const auto add = [&](const char* name, int argumentCount, void (*call)(sqlite3_context*, int, sqlite3_value**)) {
        connection.require(sqlite3_create_function(connection.database(), name, argumentCount, kFlags, &connection,
                                                   call, nullptr, nullptr));
    };
    add("extract_arg", 2, callGuarded<extractArgument>);
    add("regexp", 2, callGuarded<matchRegex>);
    add("trace_start", 0, callGuarded<giveTraceStart>);
    add("trace_end", 0, callGuarded<giveTraceEnd>);
    add("trace_dur", 0, callGuarded<giveTraceLength>);
    for (const auto& [name, argumentCount] : {std::pair("median", 1), {"percentile", 2}}) {
        connection.require(sqlite3_create_window_function(
            connection.database(), name, argumentCount, kFlags, &connection, callGuarded<addToPercentile>,
            callGuardedForResult<finishPercentile>, callGuardedForResult<givePercentile>,
            callGuarded<removeFromPercentile>, nullptr));
    }
}

} // namespace opscope
