#pragma once

#include "query/rows/report.h"

#include <functional>
#include <variant>

/// A report as columns and cells. The text grid, JSON, CSV and the window's model all read this, and none of them
/// knows any measure or view.
namespace opscope {

/// The cell has no value, which is not the same as 0: null in JSON, empty in CSV, and a dash for people.
struct NotRecorded {};
/// The column does not apply to the row, which then lacks the key in JSON.
struct Absent {};
/// A number with every digit, which a double might not hold.
struct Digits {
    std::string text;
};
/// One of opscope's own words, which CSV need not quote.
struct Keyword {
    std::string_view text;
};
using Cell =
    std::variant<Absent, NotRecorded, Digits, double, bool, Keyword, std::string, std::vector<std::string_view>>;

inline constexpr std::string_view kDash = "\u2013";

struct TableColumn {
    /// For programs: the key in JSON and CSV, and the value. A column without a field is only for people.
    std::string field;
    std::function<Cell(const Report&, RowId)> cell;
    /// CSV keeps to the columns that every row has.
    bool isInCsv = true;

    /// For people. The id is stable, since settings refer to it. A column without one is only for programs.
    std::string id;
    std::string title;
    std::string help;
    std::function<std::string(const Report&, RowId)> text;
    /// For a bar behind the text, from 0 to 1; may be empty.
    std::function<double(const Report&, RowId)> bar;
    /// `-order_by` and `-order_on`.
    std::string orderBy;
    Basis orderOn = Basis::Default;
    int widthInDigits = 11;
    bool isNumber = true;
    /// It takes a share of the width that the other columns leave.
    bool stretches = false;
    bool isShownAtFirst = false;
    /// It makes room for a comparison, or in a narrow window, unless the user has asked for it.
    bool isDetail = false;

    /// The measure that a report must have been asked for, if any.
    const Measure* needs = nullptr;
    /// It is only in reports that have a baseline.
    bool needsBaseline = false;
    /// Whether people have nothing to learn from it in this report; never, if empty.
    std::function<bool(const Report&)> isPointless;

    bool applies(const Report& report) const { return !needsBaseline || report.baseline; }
    bool isWorthShowing(const Report& report) const;
    /// Whether it would be all dashes, since the recording lacks its measure.
    bool isEmptyIn(const Report& report) const;

    /// It applies, and the report has its values.
    bool isFilledBy(const Report& report) const
    {
        return applies(report) && (needs == nullptr || report.figures.valuesOf(needs) != nullptr);
    }
};

/// Every column that the view can show people, in the order of the window. The first is the name.
std::vector<TableColumn> shownColumnsOf(const View& view);

/// Such as `3.00ms in all (step 2)`, with the baseline's time if there is one.
std::string describeWhole(const Report& report);

struct Table {
    enum class Reader : std::uint8_t {
        /// Gets the view's own columns and those that are selected.
        Person,
        /// Gets every field that the report has.
        Program,
    };

    Table(const Report& of, Reader reader);

    const Report& report;
    std::vector<TableColumn> columns;
};

} // namespace opscope
