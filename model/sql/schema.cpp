#include "sql/schema.h"

#include <fmt/format.h>
#include <sqlite3.h>

namespace opscope {

std::span<const SqlTable> sqlTables()
{
    static const std::vector<SqlTable> kTables = [] {
        std::vector<SqlTable> all{sliceTable(),        argumentTable(), kernelTable(),     gapTable(),
                                  criticalPathTable(), stepTable(),     collectiveTable(), allocationTable()};
        std::ranges::move(trackTables(), std::back_inserter(all));
        return all;
    }();
    return kTables;
}

std::span<const SqlAlias> sqlAliases()
{
    static constexpr auto kAliases = std::to_array<SqlAlias>({
        {"slices", "The same as `slice`.", "select * from slice"},
        {"thread_slice",
         "`slice` with `track_name`, `utid`, `tid`, `thread_name`, `is_main_thread`, `upid`, `pid` and `process_name`.",
         "select s.*, k.name as track_name, t.utid, t.tid, t.name as thread_name, t.is_main_thread, p.upid, p.pid, "
         "p.name as process_name from slice s join thread_track k on k.id = s.track_id join thread t using (utid) join "
         "process p using (upid)"},
        {"process_counter_track", "The same as `counter_track`.", "select * from counter_track"},
        {"trace_bounds", "One row, with `start_ts` and `end_ts`.",
         "select trace_start() as start_ts, trace_end() as end_ts"},
    });
    return kAliases;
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
    page += "\n## Further names from Perfetto\n\n";
    for (const SqlAlias& alias : sqlAliases())
        page += fmt::format("- `{}`: {}\n", alias.name, alias.help);
    page += "\n## Functions\n\nSQLite's own functions work too.\n\n";
    for (const SqlFunctionHelp& function : sqlFunctions())
        page += fmt::format("- `{}`: {}\n", function.call, function.help);
    return page;
}

} // namespace opscope
