// Helps to define a table that lists what an analysis has found.
#pragma once

#include "sql/columns.h"

namespace opscope {

/// Returns the rows of a table that lists things of this type, which `list` works out once for a recording.
template <class Row, std::vector<Row> (*list)(const SqlSource&)>
const std::vector<Row>& rowsIn(const SqlSource& source)
{
    struct Listed {
        std::vector<Row> rows;
    };
    return source.index->cached<Listed>([&] { return Listed{list(source)}; }).rows;
}

/// Makes the columns of a table whose rows `list` works out.
template <class Row, std::vector<Row> (*list)(const SqlSource&)>
struct Listing {
    static std::size_t count(const SqlSource& source) { return rowsIn<Row, list>(source).size(); }

    /// `field` takes a row, or the profile and a row.
    template <class Field>
    static ColumnOpener read(Field field)
    {
        return readFrom(rowsIn<Row, list>,
                        [field](const Profile& profile, const std::vector<Row>& rows, std::size_t row) {
                            if constexpr (std::is_invocable_v<Field, const Row&>)
                                return field(rows[row]);
                            else
                                return field(profile, rows[row]);
                        });
    }
};

/// Returns the columns of a table in whose rows `slices` reads the ids of slices: the id, the named columns of `slice`,
/// and the table's own.
std::vector<SqlColumn> columnsOfSlices(const ColumnOpener& slices, std::initializer_list<std::string_view> names,
                                       const std::vector<SqlColumn>& own);

/// Returns the step in whose wall time a moment of the rank lies, or none.
StepId stepAt(const Profile& profile, RankId rank, Ticks time);

} // namespace opscope
