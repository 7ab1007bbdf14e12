// Translates between SQLite's interface for virtual tables and `TableScan`.

#include "sql/virtual_tables.h"

#include "sql/schema.h"
#include "sql/table_access.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <absl/strings/numbers.h>
#include <re2/re2.h>

namespace opscope {
namespace {

/// Says which conditions of a query a scan uses. SQLite passes their values later, in the order of `terms`.
struct ScanPlan {
    enum class Test : std::uint8_t { Equal, AtLeast, AtMost };
    struct Term {
        std::size_t column = 0;
        Test test = Test::Equal;
    };

    std::vector<Term> terms;
    std::optional<std::size_t> orderColumn;
    bool isDescending = false;
};

struct VirtualTable : sqlite3_vtab {
    VirtualTable(SqlConnection& of, const SqlTable& described) : sqlite3_vtab(), connection(of), table(described) {}

    SqlConnection& connection;
    const SqlTable& table;
    /// Holds every plan that SQLite has been offered. It names the chosen one by its position.
    std::vector<ScanPlan> plans;
    /// It is null until the table is first read.
    std::unique_ptr<TableAccess> access;
};

struct VirtualCursor : sqlite3_vtab_cursor {
    VirtualTable& table() { return *static_cast<VirtualTable*>(pVtab); }

    std::unique_ptr<TableScan> scan;
    Lookup lookup;
    bool hasRow = false;
};

/// Returns the test by which an index can serve the condition, or none if no index can.
std::optional<ScanPlan::Test> testOf(const SqlTable& table, sqlite3_index_info* info, int position)
{
    using enum ScanPlan::Test;
    const auto& condition = info->aConstraint[position];
    if (condition.usable == 0 || condition.iColumn < 0)
        return std::nullopt;
    const SqlType type = table.columns[static_cast<std::size_t>(condition.iColumn)].type;
    if (condition.op == SQLITE_INDEX_CONSTRAINT_EQ) {
        const bool comparesBytes = sqlite3_stricmp(sqlite3_vtab_collation(info, position), "BINARY") == 0;
        // SQLite does not say how the texts of an `in` are compared.
        const bool isListOfTexts = type == SqlType::Text && sqlite3_vtab_in(info, position, -1) != 0;
        return type != SqlType::Real && comparesBytes && !isListOfTexts ? std::optional(Equal) : std::nullopt;
    }
    if (type != SqlType::RowNumber && type != SqlType::Time)
        return std::nullopt;
    if (condition.op == SQLITE_INDEX_CONSTRAINT_GT || condition.op == SQLITE_INDEX_CONSTRAINT_GE)
        return AtLeast;
    if (condition.op == SQLITE_INDEX_CONSTRAINT_LT || condition.op == SQLITE_INDEX_CONSTRAINT_LE)
        return AtMost;
    return std::nullopt;
}

/// Guesses how many rows a scan goes through. The guess need only make SQLite prefer lookups to scans in a loop.
double guessRowCount(const SqlTable& table, const ScanPlan& plan)
{
    constexpr double kRowsWithOneKey = 2;
    constexpr double kShareOfOneValue = 0.05;
    constexpr double kShareOfOneBound = 0.2;
    double rows = table.typicalRowCount;
    bool isNarrowed = table.newAccess == nullptr;
    for (const ScanPlan::Term& term : plan.terms) {
        const SqlColumn& column = table.columns[term.column];
        if (term.test != ScanPlan::Test::Equal)
            rows *= kShareOfOneBound;
        else if (column.type == SqlType::RowNumber)
            return 1;
        else if (column.type == SqlType::Key || column.type == SqlType::Time)
            rows = std::min(rows, kRowsWithOneKey);
        else
            rows *= kShareOfOneValue;
        isNarrowed = isNarrowed || column.narrowsScan;
    }
    return isNarrowed ? std::max(rows, kRowsWithOneKey) : table.typicalRowCount;
}

ScanPlan planScan(const SqlTable& table, sqlite3_index_info* info)
{
    ScanPlan plan;
    for (int position = 0; position < info->nConstraint; ++position) {
        if (const std::optional<ScanPlan::Test> test = testOf(table, info, position)) {
            plan.terms.push_back({static_cast<std::size_t>(info->aConstraint[position].iColumn), *test});
            info->aConstraintUsage[position].argvIndex = static_cast<int>(plan.terms.size());
        }
    }
    // A sum by name would spend most of its time in SQLite's sorter, which compares the names of all rows.
    if (info->nOrderBy == 1 && info->aOrderBy[0].iColumn >= 0) {
        const auto column = static_cast<std::size_t>(info->aOrderBy[0].iColumn);
        if (table.columns[column].type == SqlType::Text && table.newAccess == nullptr) {
            plan.orderColumn = column;
            plan.isDescending = info->aOrderBy[0].desc != 0;
            info->orderByConsumed = 1;
        }
    }
    info->estimatedCost = guessRowCount(table, plan);
    info->estimatedRows = static_cast<sqlite3_int64>(info->estimatedCost);
    return plan;
}

/// Returns the value as SQLite would compare it with a column of integers: a text that spells a number is that number.
/// Any other text is returned empty.
SqlValue numberOrTextIn(sqlite3_value* value)
{
    if (sqlite3_value_type(value) != SQLITE_TEXT)
        return valueIn(value);
    // SQLite's own conversion changes the value, which the statement still needs, and crashes on a copy in
    // version 3.53.
    static const RE2 kNumber(R"(\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*)");
    std::string number;
    if (!RE2::FullMatch(std::get<std::string_view>(valueIn(value)), kNumber, &number))
        return std::string_view();
    if (std::int64_t whole = 0; absl::SimpleAtoi(number, &whole))
        return whole;
    double real = 0;
    return absl::SimpleAtod(number, &real) ? SqlValue(real) : std::string_view();
}

/// Returns the value by which to look a column of this type up. It may find too many rows, as when a real number is
/// rounded down. It is none if no value would find all rows, and then the condition is left to SQLite.
std::optional<SqlValue> asValueOf(SqlType type, sqlite3_value* given)
{
    constexpr double kLargest = 9e18;
    const SqlValue value = type == SqlType::Text ? valueIn(given) : numberOrTextIn(given);
    const bool isText = std::holds_alternative<std::string_view>(value);
    if (type == SqlType::Text)
        return isText ? std::optional(value) : std::nullopt;
    // Any text is greater than any number.
    if (isText)
        return sqlInteger(std::numeric_limits<std::int64_t>::max());
    if (const auto* real = std::get_if<double>(&value))
        return std::abs(*real) < kLargest ? std::optional(sqlInteger(std::floor(*real))) : std::nullopt;
    return value;
}

/// Fills in the lookup for the plan's values. Returns false if one of them is NULL, which no row matches.
bool fillLookup(const SqlTable& table, const ScanPlan& plan, sqlite3_value** values, Lookup& lookup)
{
    lookup.columns.clear();
    lookup.values.clear();
    lookup.rangeColumn.reset();
    lookup.range = {};
    lookup.orderColumn = plan.orderColumn;
    lookup.isDescending = plan.isDescending;
    for (std::size_t position = 0; position < plan.terms.size(); ++position) {
        const auto [column, test] = plan.terms[position];
        if (sqlite3_value_type(values[position]) == SQLITE_NULL)
            return false;
        const std::optional<SqlValue> value = asValueOf(table.columns[column].type, values[position]);
        if (value && test == ScanPlan::Test::Equal) {
            lookup.columns.push_back(column);
            lookup.values.push_back(*value);
        } else if (value && lookup.rangeColumn.value_or(column) == column) {
            lookup.rangeColumn = column;
            if (const std::int64_t bound = std::get<std::int64_t>(*value); test == ScanPlan::Test::AtLeast)
                lookup.range.least = std::max(lookup.range.least, bound);
            else
                lookup.range.most = std::min(lookup.range.most, bound);
        }
    }
    return true;
}

int connectTable(sqlite3* database, void* owner, int /*count*/, const char* const* words, sqlite3_vtab** made,
                 char** /*error*/)
{
    constexpr int kPositionOfName = 2;
    auto& connection = *static_cast<SqlConnection*>(owner);
    return connection.guard([&] {
        const SqlTable& table = *sqlTableNamed(words[kPositionOfName]);
        std::vector<std::string> columns;
        for (const SqlColumn& column : table.columns)
            columns.push_back(fmt::format("{} {}", column.name, column.typeName()));
        const std::string declaration = fmt::format("create table x({})", fmt::join(columns, ", "));
        connection.require(sqlite3_declare_vtab(database, declaration.c_str()));
        *made = new VirtualTable(connection, table);
    });
}

int disconnectTable(sqlite3_vtab* table)
{
    delete static_cast<VirtualTable*>(table);
    return SQLITE_OK;
}

int offerPlan(sqlite3_vtab* base, sqlite3_index_info* info)
{
    auto& table = *static_cast<VirtualTable*>(base);
    return table.connection.guard([&] {
        // SQLite's authorizer is not told of a column that is only named in `using`.
        if (const SqlColumn* sets = table.table.find("arg_set_id")) {
            const bool isRead = (info->colUsed >> (sets - table.table.columns.data()) & 1) != 0;
            table.connection.readsArguments = table.connection.readsArguments || isRead || table.table.name == "args";
        }
        info->idxNum = static_cast<int>(table.plans.size());
        table.plans.push_back(planScan(table.table, info));
    });
}

int openCursor(sqlite3_vtab* base, sqlite3_vtab_cursor** opened)
{
    auto& table = *static_cast<VirtualTable*>(base);
    return table.connection.guard([&] {
        if (!table.access)
            table.access = accessTo(table.connection.source, table.table);
        auto cursor = std::make_unique<VirtualCursor>();
        cursor->scan = table.access->newScan();
        *opened = cursor.release();
    });
}

int closeCursor(sqlite3_vtab_cursor* cursor)
{
    delete static_cast<VirtualCursor*>(cursor);
    return SQLITE_OK;
}

template <class Work>
int withCursor(sqlite3_vtab_cursor* base, Work work)
{
    auto& cursor = *static_cast<VirtualCursor*>(base);
    return cursor.table().connection.guard([&] { work(cursor); });
}

int startScan(sqlite3_vtab_cursor* base, int planNumber, const char* /*planText*/, int /*count*/,
              sqlite3_value** values)
{
    return withCursor(base, [&](VirtualCursor& cursor) {
        const ScanPlan& plan = cursor.table().plans[static_cast<std::size_t>(planNumber)];
        cursor.hasRow = fillLookup(cursor.table().table, plan, values, cursor.lookup);
        if (!cursor.hasRow)
            return;
        cursor.scan->start(cursor.lookup);
        cursor.hasRow = cursor.scan->next();
    });
}

int moveToNextRow(sqlite3_vtab_cursor* base)
{
    return withCursor(base, [](VirtualCursor& cursor) { cursor.hasRow = cursor.scan->next(); });
}

int isPastLastRow(sqlite3_vtab_cursor* cursor)
{
    return static_cast<VirtualCursor*>(cursor)->hasRow ? 0 : 1;
}

int giveColumn(sqlite3_vtab_cursor* base, sqlite3_context* context, int column)
{
    return withCursor(
        base, [&](VirtualCursor& cursor) { setResult(context, cursor.scan->value(static_cast<std::size_t>(column))); });
}

int giveRowId(sqlite3_vtab_cursor* base, sqlite3_int64* id)
{
    return withCursor(base, [&](VirtualCursor& cursor) { *id = cursor.scan->rowId(); });
}

} // namespace

void addTables(SqlConnection& connection)
{
    // Were `xCreate` the same function as `xConnect`, the module itself could be read as a table.
    static constexpr sqlite3_module kModule{
        .xCreate = [](auto... arguments) { return connectTable(arguments...); },
        .xConnect = connectTable,
        .xBestIndex = offerPlan,
        .xDisconnect = disconnectTable,
        .xDestroy = disconnectTable,
        .xOpen = openCursor,
        .xClose = closeCursor,
        .xFilter = startScan,
        .xNext = moveToNextRow,
        .xEof = isPastLastRow,
        .xColumn = giveColumn,
        .xRowid = giveRowId,
    };
    connection.require(sqlite3_create_module(connection.database(), "opscope", &kModule, &connection));
    std::string statements;
    for (const SqlTable& table : sqlTables())
        statements += fmt::format("create virtual table {} using opscope;", table.name);
    for (const SqlAlias& alias : sqlAliases())
        statements += fmt::format("create view {} as {};", alias.name, alias.query);
    connection.require(sqlite3_exec(connection.database(), statements.c_str(), nullptr, nullptr, nullptr));
}

} // namespace opscope
