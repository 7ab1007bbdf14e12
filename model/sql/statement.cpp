#include "sql/statement.h"

#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"
#include "sql/functions.h"
#include "sql/schema.h"
#include "sql/virtual_tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <unistd.h>

#include <set>

namespace opscope {
namespace {

constexpr const char* kOnlyReads = "a query can only read, so it must begin with select, with or values";

/// Returns the place of the word or the character that starts at `offset`.
QueryError::Place tokenAt(std::string_view query, std::size_t offset)
{
    static const RE2 kToken(R"([\w.]+|'[^'\n]*'?|"[^"\n]*"?|\S)");
    re2::StringPiece rest(query.substr(offset));
    RE2::Consume(&rest, kToken);
    return {offset, query.size() - offset - rest.size()};
}

/// Finds the place of a mistake for which SQLite gives only a name, as in `no such table: slices`.
std::optional<QueryError::Place> placeByName(std::string_view query, std::string_view message)
{
    if (message == "incomplete input")
        return QueryError::Place{query.find_last_not_of(" \t\r\n") + 1, 0};
    const RE2 name(fmt::format(R"((?i)\b({})\b)", RE2::QuoteMeta(text::after(message, ": "))), RE2::Quiet);
    re2::StringPiece found;
    if (!message.starts_with("no such ") || !RE2::PartialMatch(query, name, &found))
        return std::nullopt;
    return QueryError::Place{static_cast<std::size_t>(found.data() - query.data()), found.size()};
}

/// Returns what helps with a mistake beyond SQLite's own words. It is empty, or starts with a semicolon.
std::string adviceOn(std::string_view query, std::string_view message)
{
    static const RE2 kPerfettosOwn(R"((?i)\b(include|create(\s+or\s+replace)?)\s+perfetto\b)");
    if (RE2::PartialMatch(query, kPerfettosOwn))
        return "; opscope has Perfetto's tables, but not its modules or its own statements";
    if (!message.starts_with("no such table"))
        return {};
    std::vector<std::string_view> names;
    for (const SqlTable& table : sqlTables())
        names.push_back(table.name);
    return fmt::format("; the tables are {}", fmt::join(names, ", "));
}

/// Returns the length of the blanks, semicolons and comments with which the text starts.
std::size_t lengthOfFiller(std::string_view text)
{
    static const RE2 kFiller(R"((?s)(?:[\s;]|--[^\n]*|/\*.*?(?:\*/|$))*)", RE2::Latin1);
    re2::StringPiece rest(text);
    RE2::Consume(&rest, kFiller);
    return text.size() - rest.size();
}

int allowOnlyQueries(void* connection, int action, const char* first, const char* second, const char* /*database*/,
                     const char* /*view*/)
{
    const auto is = [](const char* name, const char* wanted) { return sqlite3_stricmp(name, wanted) == 0; };
    switch (action) {
    case SQLITE_FUNCTION:
        if (is(second, "extract_arg"))
            static_cast<SqlConnection*>(connection)->callsExtractArg = true;
        return is(second, "load_extension") || is(second, "fts3_tokenizer") ? SQLITE_DENY : SQLITE_OK;
    case SQLITE_READ:
    case SQLITE_SELECT:
    case SQLITE_RECURSIVE:
        return SQLITE_OK;
    case SQLITE_PRAGMA:
        return is(first, "table_info") ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_UPDATE:
        // SQLite asks for this when it first meets a function such as `json_each`, but writes nothing.
        return is(first, "sqlite_master") ? SQLITE_OK : SQLITE_DENY;
    default:
        return SQLITE_DENY;
    }
}

} // namespace

std::string describeAtItsPlace(const QueryError& error, std::string_view query)
{
    std::string words = unicode::printable(error.what());
    if (!error.place)
        return words;
    constexpr std::size_t kMostBytesAround = 100;
    const auto shown = [](std::string_view part) {
        std::string blanked(part);
        std::ranges::replace_if(blanked, text::isBlank, ' ');
        return unicode::printable(blanked);
    };
    const std::string_view before = query.substr(0, error.place->offset);
    const std::string_view inLine = text::afterLast(before, "\n");
    const std::size_t cutBytes = inLine.size() - std::min(inLine.size(), kMostBytesAround);
    const std::string lead = shown(inLine.substr(unicode::firstBytes(inLine, cutBytes).size()));
    const std::string_view rest =
        unicode::firstBytes(text::before(query.substr(before.size()), "\n"), kMostBytesAround);
    const std::size_t markCount =
        std::max<std::size_t>(unicode::characterCount(rest.substr(0, error.place->length)), 1);
    return fmt::format("line {} of the query: {}\n  {}{}\n  {}{}", std::ranges::count(before, '\n') + 1, words, lead,
                       shown(rest), std::string(unicode::characterCount(lead), ' '), std::string(markCount, '^'));
}

std::int64_t usualQueryLimitBytes()
{
    // The system would end the whole program before it refused memory. A job on a large machine may use only a part.
    constexpr std::int64_t kMostBytes = 8'000'000'000;
    return std::min(std::int64_t{::sysconf(_SC_PHYS_PAGES)} * ::sysconf(_SC_PAGESIZE) / 4, kMostBytes);
}

template <class Work>
auto SqlStatement::withinLimit(Work work) const
{
    try {
        return work();
    } catch (const std::bad_alloc&) {
        throw MemoryError(
            fmt::format("the query ran out of memory, of which it may take {}; have it sort or group fewer "
                        "rows or columns",
                        units::roundBytes(static_cast<double>(m_limitBytes))));
    }
}

SqlStatement::SqlStatement(const SqlQuery& query, const Progress& progress)
    : m_limitBytes(query.limitBytes), m_statement(nullptr, sqlite3_finalize)
{
    if (query.index) {
        requireWholeRecording(query.index->profile());
        if (!query.index->profile().isKeptForSql)
            throw std::logic_error("the recording was not read for SQL");
    }
    sqlite3_hard_heap_limit64(m_limitBytes);
    withinLimit([&] {
        m_connection = std::make_unique<SqlConnection>(SqlSource{query.index, query.peaks, progress});
        restrictToReading();
        prepare(query.text);
        if (m_connection->callsExtractArg) {
            // SQLite would merge subqueries into one loop within another, since it cannot index a function's result.
            // Kept apart, a subquery that is joined by an argument gets an index. SQLite has no other switch for this.
            constexpr unsigned kMergingOfSubqueries = 1;
            sqlite3_test_control(SQLITE_TESTCTRL_OPTIMIZATIONS, m_connection->database(), kMergingOfSubqueries);
            prepare(query.text);
        }
        describeColumns();
    });
}

SqlStatement::~SqlStatement() = default;

bool SqlStatement::readsArguments() const
{
    return m_connection->readsArguments || m_connection->callsExtractArg;
}

void SqlStatement::restrictToReading()
{
    constexpr int kInstructionsPerCheck = 1000;
    sqlite3* database = m_connection->database();
    std::array<const char*, 3> keptModules{"json_each", "json_tree", nullptr};
    m_connection->require(sqlite3_drop_modules(database, keptModules.data()));
    addTables(*m_connection);
    addFunctions(*m_connection);
    m_connection->require(sqlite3_exec(database, "pragma temp_store = memory", nullptr, nullptr, nullptr));
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, static_cast<int>(limits::kJsonValueBytes));
    sqlite3_set_authorizer(database, allowOnlyQueries, m_connection.get());
    const auto isStopped = [](void* connection) {
        return static_cast<SqlConnection*>(connection)->source.progress.stopped() ? 1 : 0;
    };
    sqlite3_progress_handler(database, kInstructionsPerCheck, isStopped, m_connection.get());
}

void SqlStatement::prepare(const std::string& text)
{
    if (const std::size_t zero = text.find('\0'); zero != std::string::npos)
        throw QueryError("the query holds a zero byte", QueryError::Place{zero, 1});
    sqlite3_stmt* prepared = nullptr;
    const char* end = nullptr;
    const int status = sqlite3_prepare_v2(m_connection->database(), text.c_str(), -1, &prepared, &end);
    m_statement.reset(prepared);
    if (status != SQLITE_OK)
        fail(status, text);
    if (prepared == nullptr)
        throw QueryError("the query is empty", std::nullopt);
    if (sqlite3_stmt_readonly(prepared) == 0 || sqlite3_column_count(prepared) == 0)
        throw QueryError(kOnlyReads, tokenAt(text, lengthOfFiller(text)));
    if (sqlite3_bind_parameter_count(prepared) > 0)
        throw QueryError("the query has a parameter such as ? or :name, which nothing gives a value", std::nullopt);
    const auto endOffset = static_cast<std::size_t>(end - text.c_str());
    if (const std::size_t further = endOffset + lengthOfFiller(text.substr(endOffset)); further < text.size())
        throw QueryError("a query is one statement; name the others with `with`", tokenAt(text, further));
}

void SqlStatement::describeColumns()
{
    sqlite3_stmt* statement = m_statement.get();
    std::set<std::string> names;
    for (int position = 0; position < sqlite3_column_count(statement); ++position) {
        const char* stated = sqlite3_column_name(statement, position);
        if (stated == nullptr)
            throw std::bad_alloc();
        ResultColumn column{stated, std::string_view(stated) == "slice_id"};
        for (int repeat = 1; !names.insert(column.name).second; ++repeat)
            column.name = fmt::format("{}:{}", stated, repeat);
        const char* tableName = sqlite3_column_table_name(statement, position);
        if (const SqlTable* table = tableName != nullptr ? sqlTableNamed(tableName) : nullptr) {
            const SqlColumn* origin = table->find(sqlite3_column_origin_name(statement, position));
            column.holdsSliceId = column.holdsSliceId || (origin != nullptr && origin->holdsSliceId);
        }
        m_columns.push_back(std::move(column));
    }
    m_blobTexts.resize(m_columns.size());
}

void SqlStatement::fail(int status, std::string_view text) const
{
    m_connection->source.progress.check();
    m_connection->rethrowFailure();
    if (status == SQLITE_NOMEM)
        throw std::bad_alloc();
    const std::string message = sqlite3_errmsg(m_connection->database());
    const int offset = sqlite3_error_offset(m_connection->database());
    if (text.empty())
        throw QueryError(status == SQLITE_AUTH ? kOnlyReads : message, std::nullopt);
    if (status == SQLITE_AUTH || text::contains(message, " modif"))
        throw QueryError(kOnlyReads, tokenAt(text, lengthOfFiller(text)));
    const bool hasOffset = offset >= 0 && offset < std::ssize(text);
    throw QueryError(message + adviceOn(text, message),
                     hasOffset ? tokenAt(text, static_cast<std::size_t>(offset)) : placeByName(text, message));
}

bool SqlStatement::next()
{
    return withinLimit([&] {
        const int status = sqlite3_step(m_statement.get());
        if (status != SQLITE_ROW && status != SQLITE_DONE)
            fail(status, {});
        return status == SQLITE_ROW;
    });
}

SqlValue SqlStatement::value(std::size_t column)
{
    return withinLimit([&]() -> SqlValue {
        // The connection has no lock, so the value needs none either.
        sqlite3_value* held = sqlite3_column_value(m_statement.get(), static_cast<int>(column));
        if (sqlite3_value_type(held) != SQLITE_BLOB)
            return valueIn(held);
        const auto bytes = std::get<std::string_view>(valueIn(held));
        const std::span numbers(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
        return m_blobTexts[column] = fmt::format("{:02X}", fmt::join(numbers, ""));
    });
}

std::int64_t SqlStatement::instructionCount() const
{
    return sqlite3_stmt_status(m_statement.get(), SQLITE_STMTSTATUS_VM_STEP, 0);
}

} // namespace opscope
