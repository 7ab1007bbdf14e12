// Says how the window shows a report as a table: with which columns, in which units, and under which names.
#pragma once

#include "base/hues.h"
#include "base/units.h"
#include "query/tables/table.h"

namespace opscope {

/// Returns the view's columns in the order of the window. The first is the name.
std::vector<TableColumn> windowColumnsOf(const View& view);

/// Returns the title of the group under which the Columns menu lists the column.
std::string_view groupOf(const TableColumn& column);

/// Gives all figures of a column in one unit, with the same number of decimals.
class ColumnFormat {
public:
    ColumnFormat() = default;
    ColumnFormat(const TableColumn& column, const Report& report);

    /// Returns the column's title with its unit, as in `Wall ms`.
    std::string headingOf(const TableColumn& column) const;
    /// Returns the row's cell. A figure of 0 is left blank, so that the others stand out.
    std::string textOf(const TableColumn& column, const Report& report, RowId row) const;

private:
    /// The unit has no name if the column is not one of times or bytes.
    units::Multiple m_unit;
    int m_decimals = 0;
};

/// Holds what is worked out once about a report's table. That takes passes over its rows, which are too slow for the
/// window's thread.
struct TableFormat {
    TableFormat() = default;
    explicit TableFormat(const Report& report);

    /// Holds one format for each of `windowColumnsOf`.
    std::vector<ColumnFormat> columns;
    /// Lists the ids of the few columns that the table opens with, apart from the name.
    std::vector<std::string> opening;
    /// The longest name with its remark has this many characters, counting two for each level of a tree.
    std::size_t longestName = 0;
};

struct RowLabel {
    /// The name is a line's source if that is known, and otherwise the row's short name.
    std::string name;
    /// The remark follows the name in a quieter colour, as in `in forward`, `backward` or `x 12`. It may be empty.
    std::string remark;
};

RowLabel labelOf(const Report& report, RowId row);

/// Returns the hue of the row's main kernel, or none if the report does not say what that is.
std::optional<Hue> hueOf(const Report& report, RowId row);

} // namespace opscope
