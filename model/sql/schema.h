// Lists the tables and functions of SQL. Their names and meanings are public, so none may change.
#pragma once

#include "sql/table.h"

#include <span>

namespace opscope {

/// Returns all tables, in the order of the manual.
std::span<const SqlTable> sqlTables();
/// Returns the table with this name, or null if there is none.
const SqlTable* sqlTableNamed(std::string_view name);

/// Names a query over the tables. Each is a further name under which Perfetto's queries read them.
struct SqlAlias {
    std::string_view name;
    std::string_view help;
    std::string_view query;
};

std::span<const SqlAlias> sqlAliases();

struct SqlFunctionHelp {
    std::string_view call;
    std::string_view help;
};

/// Describes the functions that SQLite itself does not have.
std::span<const SqlFunctionHelp> sqlFunctions();

/// Says whether the word is a keyword of SQL. The name of a column does not count as one.
bool isSqlKeyword(std::string_view word);

/// Returns the manual's page of all tables, columns and functions, as Markdown that reads well in a terminal too.
std::string describeSchema();

/// These functions define the tables for `sqlTables`.
const SqlTable& sliceTable();
SqlTable argumentTable();
SqlTable kernelTable();
SqlTable gapTable();
SqlTable criticalPathTable();
SqlTable stepTable();
SqlTable collectiveTable();
SqlTable allocationTable();
std::vector<SqlTable> trackTables();

} // namespace opscope
