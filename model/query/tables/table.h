#pragma once

#include "query/rows/report.h"

#include <functional>
#include <variant>

/// This file turns a report into columns and cells. The text grid, JSON, CSV and the window's model all read those, and
/// none of them knows any measure or view.
namespace opscope {

/// Marks a cell that has no value, which is not the same as 0. It is null in JSON, empty in CSV, and a dash for people.
struct NotRecorded {};
/// Marks a cell whose column does not apply to the row. The row then lacks the key in JSON, and the cell is empty in
/// CSV.
struct Absent {};
/// Holds a number with every digit, which a double might not do.
struct Digits {
    std::string text;
};
/// Holds one of opscope's own words, which CSV need not quote.
struct Keyword {
    std::string_view text;
};
using Cell =
    std::variant<Absent, NotRecorded, Digits, double, bool, Keyword, std::string, std::vector<std::string_view>>;

inline Cell numberIfKnown(std::optional<double> number)
{
    return number ? Cell(*number) : Cell(NotRecorded());
}

inline constexpr std::string_view kDash = "\u2013";

struct TableColumn {
    /// Programs get `field` as the key in JSON and CSV, and `cell` as the value. A column without a field is
    /// only for people.
    std::string field;
    std::function<Cell(const Report&, RowId)> cell;

    /// People see a column that has an id, and a column without one is only for programs. The id must stay the same,
    /// since settings refer to it.
    std::string id;
    std::string title;
    std::string help;
    std::function<std::string(const Report&, RowId)> text;
    /// Returns the figure that `text` spells, in `unit`. A column of times or bytes has this function, so that the
    /// window can give all of its rows in one unit.
    std::function<double(const Report&, RowId)> number;
    Unit unit = Unit::Count;
    /// Returns the length of a bar beside the text, from 0 to 1. The function is empty for a column without bars.
    std::function<double(const Report&, RowId)> bar;
    /// Sorting by the column sets `-order_by` and `-order_on` to these values.
    std::string orderBy;
    Basis orderOn = Basis::Default;
    int widthInDigits = 11;
    bool isNumber = true;
    /// The column takes a share of the width that the other columns leave.
    bool stretches = false;
    bool isShownAtFirst = false;
    /// A detail is hidden in a comparison or in a narrow window, unless the user has asked for it.
    bool isDetail = false;

    /// The column has values only if the report was asked for this measure. It is null if the column needs none.
    const Measure* needs = nullptr;
    /// The column is only in reports that have a baseline.
    bool needsBaseline = false;
    /// Says whether people have nothing to learn from the column in this report. An empty function counts as false.
    std::function<bool(const Report&)> isPointless;

    bool applies(const Report& report) const { return !needsBaseline || report.baseline; }
    bool isWorthShowing(const Report& report) const;
    /// Says whether the column would be all dashes, since the recording lacks its measure.
    bool isEmptyIn(const Report& report) const;

    /// Says whether the column applies to the report, and the report has its values.
    bool isFilledBy(const Report& report) const
    {
        return applies(report) && (needs == nullptr || report.figures.valuesOf(needs) != nullptr);
    }
};

/// Returns every column that the view can show people, in the order of a text report. The first is the name.
std::vector<TableColumn> shownColumnsOf(const View& view);

/// Returns the view's headline, or else a line such as `3.00ms in all (step 2)`, with the baseline's time
/// if there is one.
std::string describeWhole(const Report& report);

struct Table {
    enum class Reader : std::uint8_t {
        /// A person gets the view's own columns and those that are selected.
        Person,
        /// A program gets every field that the report has.
        Program,
    };

    Table(const Report& of, Reader reader);

    const Report& report;
    std::vector<TableColumn> columns;
};

} // namespace opscope
