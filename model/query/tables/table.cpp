#include "query/tables/table.h"

#include "base/units.h"
#include "query/figures/slice_measures.h"
#include "query/tables/table_columns.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace opscope {

bool TableColumn::isWorthShowing(const Report& report) const
{
    const bool isOfRegistry = needs != nullptr && report.view->ownMeasures.empty();
    if (isOfRegistry && !canMeasure(report.profile(), *needs))
        return false;
    return applies(report) && !(isPointless && isPointless(report));
}

bool TableColumn::isEmptyIn(const Report& report) const
{
    const MeasureValues* values = needs != nullptr ? report.figures.valuesOf(needs) : nullptr;
    if (values == nullptr || report.baseline)
        return false;
    return std::ranges::all_of(values->texts, &std::string::empty) &&
           std::ranges::all_of(values->whole, [](double value) { return std::isnan(value); });
}

std::vector<TableColumn> shownColumnsOf(const View& view)
{
    std::vector<TableColumn> rest = allColumnsOf(view);
    std::erase_if(rest, [](const TableColumn& column) { return column.id.empty(); });

    std::vector<TableColumn> ordered;
    const auto take = [&](const std::vector<std::string_view>& ids, bool isDetail) {
        for (const std::string_view id : ids) {
            const auto found = std::ranges::find(rest, id, &TableColumn::id);
            if (found == rest.end())
                throw std::logic_error("a view names the unknown column " + std::string(id));
            found->isShownAtFirst = true;
            found->isDetail = isDetail;
            ordered.push_back(std::move(*found));
            rest.erase(found);
        }
    };
    take({"name"}, false);
    if (!view.measuresTime()) {
        take(view.leadColumns, false);
        take(view.changeColumns, false);
        take(view.detailColumns, true);
        std::move(rest.begin(), rest.end(), std::back_inserter(ordered));
        return ordered;
    }
    // Wall time goes before the view's other figures, in the reports that have it.
    const auto isNumber = [&](std::string_view id) {
        const auto column = std::ranges::find(rest, id, &TableColumn::id);
        return column == rest.end() || column->isNumber;
    };
    const auto firstNumber = std::ranges::find_if(view.leadColumns, isNumber);
    take({view.leadColumns.begin(), firstNumber}, false);
    take({kWallKey, kWallChangeKey}, false);
    if (!view.isList())
        take({"own_wall"}, false);
    take({firstNumber, view.leadColumns.end()}, false);
    take(view.changeColumns, false);
    if (view.mergesRepeats)
        take({kRepeatsKey}, true);
    // Rates, in the reports that have them, matter more than all but a view's first detail.
    const auto laterDetails = view.detailColumns.begin() + std::min<std::ptrdiff_t>(1, std::ssize(view.detailColumns));
    take({view.detailColumns.begin(), laterDetails}, true);
    take(rateKeys(), true);
    take({laterDetails, view.detailColumns.end()}, true);
    std::move(rest.begin(), rest.end(), std::back_inserter(ordered));
    return ordered;
}

std::string describeWhole(const Report& report)
{
    if (!report.headline.empty())
        return report.headline;
    std::string whole =
        fmt::format("{} in all ({})", units::time(report.micros(report.total(Report::root()))), report.period);
    if (report.baseline)
        whole +=
            fmt::format(", against {} ({})", units::time(report.baselineMicros(Report::root())), report.baselinePeriod);
    const MeasureValues* wall = report.wall();
    if (wall == nullptr || std::isnan(wall->whole[ViewTree::root()]))
        return whole;

    whole += fmt::format("; wall time {}", units::time(wall->whole[ViewTree::root()]));
    if (report.baseline && !std::isnan(report.wallChangeOf(ViewTree::root())))
        whole += fmt::format(" ({})", units::signedTime(report.wallChangeOf(ViewTree::root())));
    else if (report.view->rows == View::Rows::Kernels)
        whole += fmt::format(", of which {} is in no kernel", units::time(wall->self[ViewTree::root()]));
    return whole;
}

Table::Table(const Report& of, Reader reader)
    : report(of), columns(reader == Reader::Person ? shownColumnsOf(*of.view) : allColumnsOf(*of.view))
{
    const auto isWanted = [&](const TableColumn& column) {
        if (reader == Reader::Program)
            return !column.field.empty();
        const bool yields = column.isDetail && report.baseline;
        const std::string_view key = column.needs != nullptr ? column.needs->key : column.id;
        const bool isAskedFor = report.options.asksFor(key);
        return column.isWorthShowing(report) &&
               (isAskedFor || (column.isShownAtFirst && !yields && !column.isEmptyIn(report)));
    };
    std::erase_if(columns, [&](const TableColumn& column) { return !isWanted(column) || !column.isFilledBy(report); });
}

} // namespace opscope
