#include "sql/result_page.h"

#include "base/unicode.h"
#include "selection/evidence.h"

#include <numeric>

namespace opscope {
namespace {

/// Instants have ids too, but are not among the profile's slices.
SliceId sliceNamedBy(const Profile& profile, const SqlValue& value)
{
    const auto* id = std::get_if<std::int64_t>(&value);
    const bool isSlice = id != nullptr && *id >= 0 && *id < std::ssize(profile.slices);
    return isSlice ? SliceId(static_cast<std::size_t>(*id)) : SliceId();
}

ResultPage::Cell pageCellOf(const SqlValue& value)
{
    constexpr std::size_t kMostBytes = 16'000;
    if (const auto* text = std::get_if<std::string_view>(&value))
        return {std::string(unicode::firstBytes(*text, kMostBytes)).append(text->size() > kMostBytes ? "..." : "")};
    const bool isNull = std::holds_alternative<SqlNull>(value);
    return {textOfValue(value), isNull, !isNull};
}

} // namespace

ResultPage readPage(const SqlQuery& query, std::int64_t number, const Progress& progress)
{
    // With these limits, the longest cells fill under a gigabyte.
    constexpr std::int64_t kMostRows = 1000;
    constexpr std::int64_t kMostCells = 50'000;
    SqlStatement statement(query, progress);
    ResultPage page{statement.columns()};
    page.capacity = std::min(kMostRows, kMostCells / std::ssize(page.columns));
    page.firstRow = number * page.capacity;
    for (std::int64_t row = 0; statement.next(); ++row) {
        if (row == page.firstRow + page.capacity) {
            page.isLast = false;
            break;
        }
        for (std::size_t column = 0; row >= page.firstRow && column < page.columns.size(); ++column) {
            const SqlValue value = statement.value(column);
            page.cells.push_back(pageCellOf(value));
            if (page.columns[column].holdsSliceId)
                page.cells.back().slice = sliceNamedBy(query.index->profile(), value);
        }
    }
    return page;
}

ResultTotals totalsOf(const SqlQuery& query, const ResultPage& firstPage, const Progress& progress)
{
    if (firstPage.isLast) {
        std::vector<std::size_t> rows(firstPage.rowCount());
        std::iota(rows.begin(), rows.end(), std::size_t{0});
        return {std::ssize(rows), slicesIn(firstPage, rows)};
    }
    const Profile& profile = query.index->profile();
    Column<SliceId, bool> isNamed(profile.slices.size());
    ResultTotals totals;
    for (SqlStatement statement(query, progress); statement.next(); ++totals.rowCount) {
        for (std::size_t column = 0; column < firstPage.columns.size(); ++column) {
            if (!firstPage.columns[column].holdsSliceId)
                continue;
            if (const SliceId slice = sliceNamedBy(profile, statement.value(column)))
                isNamed[slice] = true;
        }
    }
    for (const SliceId slice : isNamed.ids()) {
        if (isNamed[slice])
            totals.slices.push_back(slice);
    }
    return totals;
}

std::vector<SliceId> slicesIn(const ResultPage& page, std::span<const std::size_t> rows)
{
    std::set<SliceId> slices;
    for (const std::size_t row : rows) {
        for (const ResultPage::Cell& cell : page.row(row)) {
            if (cell.slice)
                slices.insert(cell.slice);
        }
    }
    return {slices.begin(), slices.end()};
}

Selection selectionOfResult(const Profile& profile, std::vector<SliceId> slices)
{
    if (slices.empty())
        return {};
    Selection selection = selectionOfSlices(profile, slices);
    selection.title = selection.findingTitle = "The slices of a query";
    selection.findingStatement = units::counted(std::ssize(slices), "slice");
    selection.evidence = std::make_shared<const std::vector<SliceId>>(std::move(slices));
    return selection;
}

} // namespace opscope
