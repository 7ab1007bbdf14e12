#include "sql/schema.h"

#include <fmt/format.h>
#include <sqlite3.h>

namespace opscope {

std::span<const SqlTable> sqlTables()
{
    static const std::vector<SqlTable> kTables = [] {
        std::vector<SqlTable> all{sliceTable(), argumentTable()};
        for (const std::vector<SqlTable>& more : {analysisTables(), trackTables()})
            all.insert(all.end(), more.begin(), more.end());
        return all;
    }();
    return kTables;
}

const SqlTable* sqlTableNamed(std::string_view name)
{
    const auto found = std::ranges::find(sqlTables(), name, &SqlTable::name);
    return found == sqlTables().end() ? nullptr : &*found;
}

bool isSqlKeyword(std::string_view word)
{
    return sqlite3_keyword_check(word.data(), static_cast<int>(word.size())) != 0 &&
           std::ranges::none_of(sqlTables(), [&](const SqlTable& table) { return table.find(word) != nullptr; });
}

std::string describeSchema()
{
    std::string page =
        "# SQL's tables and functions\n\nEvery `ts` and `dur` is in nanoseconds, and NULL means that the "
        "recording does not tell.\n";
    for (const SqlTable& table : sqlTables()) {
        page += fmt::format("\n## {}\n\n{}\n\n", table.name, table.help);
        for (const SqlColumn& column : table.columns)
            page += fmt::format("- `{}` ({}): {}\n", column.name, column.typeName(), column.help);
    }
    page += "\n## Functions\n\nSQLite's own functions work too.\n\n";
    for (const SqlFunctionHelp& function : sqlFunctions())
        page += fmt::format("- `{}`: {}\n", function.call, function.help);
    return page;
}

} // namespace opscope
