#include "query/tables/window_table.h"

#include "base/text.h"
#include "passes/short_names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace opscope {
namespace {

std::vector<std::string_view> candidateColumnsOf(const View& view)
{
    if (!view.openingColumns.empty())
        return view.openingColumns;
    std::vector<std::string_view> ids = view.leadColumns;
    ids.insert(ids.end(), view.detailColumns.begin(), view.detailColumns.end());
    return ids;
}

/// Returns the columns that a comparison opens with. Wall time takes the place of op time where there is any.
std::vector<std::string_view> comparedColumnsOf(const Report& report)
{
    if (report.isSortedByWall())
        return {"place", kWallKey, kWallChangeKey, "micros", "delta"};
    std::vector<std::string_view> ids = report.view->leadColumns;
    if (report.view->measuresTime())
        ids = {"place", "class", "micros"};
    ids.insert(ids.end(), report.view->changeColumns.begin(), report.view->changeColumns.end());
    return ids;
}

double largestMagnitudeIn(const TableColumn& column, const Report& report)
{
    double largest = 0;
    for (RowId row(1); row.index < report.rows.size(); ++row.index)
        largest = std::fmax(largest, std::abs(column.number(report, row)));
    return largest;
}

/// Says whether the column is worth one of the table's few places.
bool isTelling(const TableColumn& column, const Report& report)
{
    if (!column.isFilledBy(report) || !column.isWorthShowing(report) || column.isEmptyIn(report))
        return false;
    // Beside wall time, a second pair of times would only ask to be told apart from it.
    const bool isOpTime = column.id == "self" || column.id == "share" || column.id == "micros";
    if (isOpTime && report.wall() != nullptr && report.view->rows == View::Rows::Ops && !report.baseline)
        return report.options.orderBy == "micros";
    // The count of repeats follows the name, so the column adds something only if one of them stands out.
    if (column.id == kRepeatsKey) {
        const MeasureValues* odd = report.figures.valuesOf(measureWithKey(kOddRepeatTimeKey));
        return odd != nullptr && !std::ranges::all_of(odd->whole, [](double micros) { return std::isnan(micros); });
    }
    return !column.number || report.baseline || largestMagnitudeIn(column, report) > 0;
}

std::vector<std::string> openingColumnsIn(const std::vector<TableColumn>& columns, const Report& report)
{
    constexpr std::size_t kMostColumns = 7;
    std::vector<std::string> ids;
    for (const std::string_view id : report.baseline ? comparedColumnsOf(report) : candidateColumnsOf(*report.view)) {
        const auto column = std::ranges::find(columns, id, &TableColumn::id);
        if (column != columns.end() && ids.size() < kMostColumns && isTelling(*column, report))
            ids.push_back(column->id);
    }
    return ids;
}

std::size_t longestNameIn(const Report& report)
{
    constexpr std::size_t kMostMeasuredRows = 2000;
    constexpr std::size_t kLongestSplit = 56;
    std::size_t longest = 0;
    for (RowId row(1); row.index < std::min(report.rows.size(), kMostMeasuredRows); ++row.index) {
        const RowLabel label = labelOf(report, row);
        const std::size_t length = label.name.size() + label.remark.size() + std::size_t{2} * report.rows[row].depth;
        // The rows that split a list's rows start out of sight, and must not push the figures away from the names.
        const bool isSplit = report.view->isList() && report.rows[row].depth > 1;
        longest = std::max(longest, isSplit ? std::min(length, kLongestSplit) : length);
    }
    return longest;
}

} // namespace

std::vector<TableColumn> windowColumnsOf(const View& view)
{
    std::vector<TableColumn> columns = shownColumnsOf(view);
    std::vector<std::string_view> first = candidateColumnsOf(view);
    if (const auto wall = std::ranges::find(first, kWallKey); wall != first.end())
        first.insert(wall + 1, kWallChangeKey);
    std::ranges::stable_sort(columns.begin() + 1, columns.end(), {}, [&](const TableColumn& column) {
        return std::ranges::find(first, column.id) - first.begin();
    });
    return columns;
}

std::string_view groupOf(const TableColumn& column)
{
    const Measure* measure = column.needs;
    if (column.needsBaseline)
        return "Comparison";
    if (measure != nullptr && measure->isOfRepeats)
        return "Repeats";
    if (measure != nullptr && measure->isOfKernels)
        return "Kernels";
    if (column.id == "float_ops" || (measure != nullptr && measure->isOfCosts()) || column.unit == Unit::Rate)
        return "Flops and Rates";
    if (column.unit == Unit::Micros || column.id == "share" || column.id == "cumulative")
        return "Time";
    if (column.unit == Unit::Bytes)
        return "Memory";
    return column.isNumber ? "Counts" : "Names";
}

ColumnFormat::ColumnFormat(const TableColumn& column, const Report& report)
{
    if (!column.number || !column.isFilledBy(report) || (column.unit != Unit::Micros && column.unit != Unit::Bytes))
        return;
    const double largest = largestMagnitudeIn(column, report);
    m_unit = column.unit == Unit::Micros ? units::multipleForTime(largest) : units::multipleForBytes(largest);
    // The largest figure gets four digits, but no unit is divided more finely than a profiler measures.
    const double scaled = largest / m_unit.size;
    const int finestDecimals = column.unit == Unit::Micros ? 1 : 0;
    const int decimalsOfFourDigits = scaled >= 100 ? 1 : scaled >= 10 ? 2 : 3;
    m_decimals = m_unit.size == 1 ? finestDecimals : decimalsOfFourDigits;
}

std::string ColumnFormat::headingOf(const TableColumn& column) const
{
    return m_unit.name.empty() ? column.title : fmt::format("{} {}", column.title, m_unit.name);
}

std::string ColumnFormat::textOf(const TableColumn& column, const Report& report, RowId row) const
{
    std::string spelled = column.text(report, row);
    if (m_unit.name.empty() || spelled == kDash)
        return spelled;
    const double value = column.number(report, row) / m_unit.size;
    if (value == 0)
        return {};
    // What the text has before its digits stays, such as a sign, or the mark of noise or of a lower bound.
    const std::string_view marks = std::string_view(spelled).substr(0, spelled.find_first_of("0123456789"));
    const double least = std::pow(10, -m_decimals);
    return fmt::format("{}{}{:.{}f}", marks, std::abs(value) < least / 2 ? "<" : "", std::max(std::abs(value), least),
                       m_decimals);
}

TableFormat::TableFormat(const Report& report) : longestName(longestNameIn(report))
{
    const std::vector<TableColumn> all = windowColumnsOf(*report.view);
    for (const TableColumn& column : all)
        columns.emplace_back(column, report);
    opening = openingColumnsIn(all, report);
}

RowLabel labelOf(const Report& report, RowId row)
{
    const Profile& profile = report.profile();
    const ViewTree::Node& node = report.node(row);
    RowLabel label{report.shortName(row)};
    std::vector<std::string> remarks;
    if (node.gradient && node.frame) {
        label.name.resize(label.name.size() - kGradientSuffix.size());
        remarks.emplace_back("backward");
    }
    if (node.frame && profile.frames[node.frame].source) {
        if (!label.name.starts_with('<'))
            remarks.insert(remarks.begin(), "in " + label.name);
        label.name = profile.strings[profile.frames[node.frame].source];
    }
    if (report.view->rows == View::Rows::Kernels && report.rows[row].depth == 1) {
        const std::string whole = report.name(row);
        if (const std::string_view tile = tileIn(whole); !text::contains(label.name, tile))
            remarks.emplace_back(tile);
    }
    const MeasureValues* repeats = report.figures.valuesOf(measureWithKey(kRepeatsKey));
    if (repeats != nullptr && !std::isnan(repeats->whole[report.rows[row].node]))
        remarks.push_back(fmt::format("\u00d7 {}", repeats->whole[report.rows[row].node]));
    label.remark = fmt::to_string(fmt::join(remarks, ", "));
    return label;
}

std::optional<Hue> hueOf(const Report& report, RowId row)
{
    const Measure* measure = measureWithKey("class");
    if (report.figures.valuesOf(measure) == nullptr)
        return std::nullopt;
    const std::string_view name = report.textOf(report.rows[row].node, measure);
    return name.empty() ? std::nullopt : std::optional(hueOfKernelClass(name));
}

} // namespace opscope
