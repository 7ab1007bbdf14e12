#include "sql/functions.h"

#include "base/statistics.h"
#include "sql/arguments.h"
#include "sql/nanos.h"
#include "sql/schema.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <deque>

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

/// Calls `use` with what `make` returns for the argument at `position`. SQLite keeps that while the argument stays the
/// same.
template <class Made, class Make, class Use>
void withPreparedArgument(sqlite3_context* context, int position, Make make, Use use)
{
    if (const auto* kept = static_cast<const Made*>(sqlite3_get_auxdata(context, position)))
        return use(*kept);
    std::unique_ptr<Made> made = make();
    use(*made);
    sqlite3_set_auxdata(context, position, made.release(), [](void* kept) { delete static_cast<Made*>(kept); });
}

void extractArgument(sqlite3_context* context, FunctionArguments arguments)
{
    using List = std::shared_ptr<const FlatArguments>;
    if (anyIsNull(arguments))
        return;
    if (sqlite3_value_type(arguments[0]) != SQLITE_INTEGER)
        throw UsageError("extract_arg takes an arg_set_id first, as in extract_arg(arg_set_id, 'args.stream')");
    const std::int64_t set = sqlite3_value_int64(arguments[0]);
    if (set < 0 || set >= kNoIndex)
        return;
    const std::string_view key = textInArgument(arguments[1]);
    withPreparedArgument<List>(
        context, 1, [&] { return std::make_unique<List>(argumentsWithKey(connectionOf(context).source, key)); },
        [&](const List& list) { setResult(context, list->find(ArgumentsId(static_cast<std::size_t>(set)), key)); });
}

void matchRegex(sqlite3_context* context, FunctionArguments arguments)
{
    if (anyIsNull(arguments))
        return;
    const auto compile = [&] {
        auto regex = std::make_unique<RE2>(textInArgument(arguments[0]), RE2::Quiet);
        if (!regex->ok())
            throw UsageError(fmt::format("regexp: {}", regex->error()));
        return regex;
    };
    withPreparedArgument<RE2>(context, 0, compile, [&](const RE2& regex) {
        setResult(context, sqlInteger(RE2::PartialMatch(textInArgument(arguments[1]), regex)));
    });
}

/// Takes memory from SQLite, so that it counts towards the limit of a query.
template <class Value>
struct QueryAllocator {
    using value_type = Value;

    QueryAllocator() = default;
    template <class Other>
    explicit QueryAllocator(const QueryAllocator<Other>& /*other*/)
    {
    }

    Value* allocate(std::size_t count)
    {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a deque allocates pointers too
        void* memory = sqlite3_malloc64(count * sizeof(Value));
        return memory != nullptr ? static_cast<Value*>(memory) : throw std::bad_alloc();
    }
    void deallocate(Value* memory, std::size_t /*count*/) { sqlite3_free(memory); }
    bool operator==(const QueryAllocator&) const = default;
};

/// Holds the numbers of one group or window, oldest first.
struct PercentileOfGroup {
    std::deque<double, QueryAllocator<double>> numbers;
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
    group->numbers.push_back(*number);
}

/// A window loses its rows in the order in which it got them.
void removeFromPercentile(sqlite3_context* context, FunctionArguments arguments)
{
    PercentileOfGroup* group = percentileIn(context);
    if (!anyIsNull(arguments) && group != nullptr && !group->numbers.empty())
        group->numbers.pop_front();
}

void givePercentile(sqlite3_context* context, FunctionArguments /*arguments*/)
{
    connectionOf(context).source.progress.check();
    const PercentileOfGroup* group = percentileIn(context);
    if (group != nullptr && !group->numbers.empty())
        setResult(context, interpolatedPercentileOf({group->numbers.begin(), group->numbers.end()}, *group->percent));
}

void finishPercentile(sqlite3_context* context, FunctionArguments arguments)
{
    const std::unique_ptr<PercentileOfGroup> freed(percentileIn(context));
    givePercentile(context, arguments);
}

void giveTraceStart(sqlite3_context* context, FunctionArguments /*arguments*/)
{
    setResult(context, SqlNanos(connectionOf(context).source.profile()).at(0));
}

void giveTraceEnd(sqlite3_context* context, FunctionArguments /*arguments*/)
{
    const Profile& profile = connectionOf(context).source.profile();
    setResult(context, SqlNanos(profile).at(profile.end));
}

void giveTraceLength(sqlite3_context* context, FunctionArguments /*arguments*/)
{
    const Profile& profile = connectionOf(context).source.profile();
    setResult(context, SqlNanos(profile).length(profile.end));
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
