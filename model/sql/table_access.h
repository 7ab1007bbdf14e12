// Says how a query goes through the rows of a table, in terms that know nothing of SQLite.
#pragma once

#include "sql/row_index.h"

namespace opscope {

/// Says which rows a query wants. A scan may give further ones too, since SQLite tests each row again.
struct Lookup {
    /// Each of `columns` must have the integer or the text at the same position of `values`.
    std::vector<std::size_t> columns;
    std::vector<SqlValue> values;
    std::optional<std::size_t> rangeColumn;
    IntegerRange range;
    /// The rows must come in the order of this column of texts. Only a table with numbered rows is asked for that.
    std::optional<std::size_t> orderColumn;
    bool isDescending = false;

    /// Returns the value that the column must have, or null if any will do.
    const SqlValue* valueOf(std::size_t column) const;
};

/// Makes one pass through the rows of a lookup.
class TableScan {
public:
    virtual ~TableScan() = default;

    /// Begins a pass, before its first row.
    virtual void start(const Lookup& lookup) = 0;
    /// Moves to the next row, and says whether there is one.
    virtual bool next() = 0;
    /// Returns a value of the current row. A text lasts until the table is read again.
    virtual SqlValue value(std::size_t column) = 0;
    /// Returns a number that no other row of the table has.
    virtual std::int64_t rowId() = 0;
};

/// Holds what all of one query's scans of a table share.
class TableAccess {
public:
    virtual ~TableAccess() = default;
    virtual std::unique_ptr<TableScan> newScan() = 0;
};

/// Gives access to rows that are numbered from 0. It opens each column and builds each index on first use.
class NumberedRows : public TableAccess {
public:
    /// Later queries find the indexes of these rows by `name`.
    NumberedRows(const SqlSource& source, std::string name, std::vector<SqlColumn> columns, std::size_t rowCount);

    std::unique_ptr<TableScan> newScan() override;

private:
    class Scan;

    const ColumnReader& readerOf(std::size_t column);
    std::span<const std::uint32_t> findByIndex(const Lookup& lookup);

    const SqlSource& m_source;
    std::string m_name;
    std::vector<SqlColumn> m_columns;
    std::size_t m_rowCount;
    std::vector<ColumnReader> m_readers;
    /// Holds each index by its equal columns, and then by its column of ranges.
    std::map<std::vector<std::size_t>, std::map<std::optional<std::size_t>, std::shared_ptr<const RowIndex>>> m_indexes;
};

std::unique_ptr<TableAccess> accessTo(const SqlSource& source, const SqlTable& table);

} // namespace opscope
