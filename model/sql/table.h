// Describes the tables of SQL. A table keeps no rows of its own: each column reads the profile when it is asked.
#pragma once

#include "base/progress.h"
#include "costs/peak_choice.h"
#include "profile/profile_index.h"
#include "sql/value.h"

#include <algorithm>
#include <functional>

namespace opscope {

/// Holds what one query reads from. It outlives the query's readers and scans.
struct SqlSource {
    /// The recording is null while a query is only checked.
    IndexPtr index;
    PeakChoice peaks;
    const Progress& progress;

    const Profile& profile() const { return index->profile(); }
};

/// Returns a column's value in the row with this number. A text lasts until the reader's next call.
using ColumnReader = std::function<SqlValue(std::size_t row)>;

enum class SqlType : std::uint8_t {
    /// The integer is the number of its row.
    RowNumber,
    /// The integer is an id that few rows share.
    Key,
    /// The integer is a moment, and is looked up by ranges.
    Time,
    Integer,
    /// Real numbers are never looked up by an index, so they alone may depend on the source's peaks.
    Real,
    Text,
};

struct SqlColumn {
    std::string_view name;
    SqlType type = SqlType::Integer;
    /// The manual, the help and the window all show this description.
    std::string_view help;
    /// Does any analysis that the column needs. It is called only when a query reads the column.
    std::function<ColumnReader(const SqlSource&)> open;
    bool holdsSliceId = false;
    /// A table whose rows have no numbers goes through all of them, unless a column with this flag has a given value.
    bool narrowsScan = false;

    /// Returns the type's name in SQL, in lower case.
    std::string_view typeName() const
    {
        if (type == SqlType::Text)
            return "text";
        return type == SqlType::Real ? "real" : "integer";
    }
};

class TableAccess;

struct SqlTable {
    std::string_view name;
    std::string_view help;
    /// SQLite orders its joins by this guess, since counting the rows could take an analysis.
    double typicalRowCount = 0;
    std::size_t (*countRows)(const SqlSource&) = nullptr;
    std::vector<SqlColumn> columns;
    /// A table whose rows have no numbers has this in place of `countRows` and of its columns' `open`.
    std::unique_ptr<TableAccess> (*newAccess)(const SqlSource&, const SqlTable&) = nullptr;

    /// Returns the column with this name, or null if there is none.
    const SqlColumn* find(std::string_view columnName) const
    {
        const auto found = std::ranges::find(columns, columnName, &SqlColumn::name);
        return found == columns.end() ? nullptr : &*found;
    }
};

} // namespace opscope
