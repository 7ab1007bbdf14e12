// Gives the window a query's result a page at a time. Each call runs the query anew, so no result is ever held whole.
#pragma once

#include "selection/selection.h"
#include "sql/statement.h"

namespace opscope {

struct ResultPage {
    struct Cell {
        /// The text of a very long value is cut, and ends in dots.
        std::string text;
        bool isNull = false;
        bool isNumber = false;
        /// It is none unless the cell holds the id of a slice.
        SliceId slice;
    };

    std::vector<ResultColumn> columns;
    /// The page starts at this row of the result, counted from 0, and has room for `capacity` rows.
    std::int64_t firstRow = 0;
    std::int64_t capacity = 0;
    /// The cells are in rows, one after another.
    std::vector<Cell> cells;
    bool isLast = true;

    std::size_t rowCount() const { return cells.size() / columns.size(); }
    std::span<const Cell> row(std::size_t number) const
    {
        return std::span(cells).subspan(number * columns.size(), columns.size());
    }
};

/// Returns the page with this number, counted from 0. It throws what `SqlStatement` does.
ResultPage readPage(const SqlQuery& query, std::int64_t number, const Progress& progress);

/// Describes all rows of a result.
struct ResultTotals {
    std::int64_t rowCount = 0;
    /// Lists the slices whose ids are in any row, sorted by id.
    std::vector<SliceId> slices;
};

/// Returns the totals of a query whose first page is known. It runs the query only if that is not the last.
ResultTotals totalsOf(const SqlQuery& query, const ResultPage& firstPage, const Progress& progress);

/// Returns the slices whose ids are in these rows of the page, sorted by id.
std::vector<SliceId> slicesIn(const ResultPage& page, std::span<const std::size_t> rows);

/// Returns the selection that lights the slices, which must be sorted by id. It is empty if there are none.
Selection selectionOfResult(const Profile& profile, std::vector<SliceId> slices);

} // namespace opscope
