#include "sql/table_access.h"

#include "sql/cache.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace opscope {

const SqlValue* Lookup::valueOf(std::size_t column) const
{
    const auto found = std::ranges::find(columns, column);
    return found == columns.end() ? nullptr : &values[static_cast<std::size_t>(found - columns.begin())];
}

class NumberedRows::Scan : public TableScan {
public:
    explicit Scan(NumberedRows& rows) : m_rows(rows) {}

    void start(const Lookup& lookup) override
    {
        m_listed = {};
        if (const std::optional<IntegerRange> numbers = numbersIn(lookup)) {
            const auto count = static_cast<std::int64_t>(m_rows.m_rowCount);
            m_next = static_cast<std::size_t>(std::clamp<std::int64_t>(numbers->least, 0, count));
            m_end = static_cast<std::size_t>(std::clamp<std::int64_t>(numbers->most, -1, count - 1) + 1);
        } else {
            list(m_rows.findByIndex(lookup));
        }
        if (lookup.orderColumn && m_next + 1 < m_end)
            sortBy(*lookup.orderColumn, lookup.isDescending);
    }

    bool next() override
    {
        if (m_next >= m_end)
            return false;
        m_row = m_listed.empty() ? m_next : m_listed[m_next];
        ++m_next;
        return true;
    }

    SqlValue value(std::size_t column) override { return m_rows.readerOf(column)(m_row); }
    std::int64_t rowId() override { return static_cast<std::int64_t>(m_row); }

private:
    /// Returns the numbers of the rows that the lookup wants. It is none if those must be found by an index.
    std::optional<IntegerRange> numbersIn(const Lookup& lookup) const
    {
        const auto isNumber = [&](std::size_t column) { return m_rows.m_columns[column].type == SqlType::RowNumber; };
        if (const auto number = std::ranges::find_if(lookup.columns, isNumber); number != lookup.columns.end()) {
            const std::int64_t row = std::get<std::int64_t>(*lookup.valueOf(*number));
            return IntegerRange{row, row};
        }
        const bool needsIndex = !lookup.columns.empty() || (lookup.rangeColumn && !isNumber(*lookup.rangeColumn));
        return needsIndex ? std::nullopt : std::optional(lookup.range);
    }

    void list(std::span<const std::uint32_t> rows)
    {
        m_listed = rows;
        m_next = 0;
        m_end = rows.size();
    }

    void sortBy(std::size_t column, bool isDescending)
    {
        std::vector<std::uint32_t> rows;
        rows.reserve(m_end - m_next);
        while (next())
            rows.push_back(static_cast<std::uint32_t>(m_row));
        m_sorted = sortedByText(rows, m_rows.readerOf(column), isDescending, m_rows.m_source.progress);
        list(m_sorted);
    }

    NumberedRows& m_rows;
    /// The scan goes through the positions from `m_next` to `m_end` of this list. If it is empty, those positions are
    /// the rows themselves.
    std::span<const std::uint32_t> m_listed;
    std::size_t m_next = 0;
    std::size_t m_end = 0;
    std::size_t m_row = 0;
    std::vector<std::uint32_t> m_sorted;
};

NumberedRows::NumberedRows(const SqlSource& source, std::string name, std::vector<SqlColumn> columns,
                           std::size_t rowCount)
    : m_source(source), m_name(std::move(name)), m_columns(std::move(columns)), m_rowCount(rowCount),
      m_readers(m_columns.size())
{
}

std::unique_ptr<TableScan> NumberedRows::newScan()
{
    return std::make_unique<Scan>(*this);
}

const ColumnReader& NumberedRows::readerOf(std::size_t column)
{
    if (!m_readers[column])
        m_readers[column] = m_columns[column].open(m_source);
    return m_readers[column];
}

std::span<const std::uint32_t> NumberedRows::findByIndex(const Lookup& lookup)
{
    if (m_rowCount == 0)
        return {};
    const ColumnReader* ordered = lookup.rangeColumn ? &readerOf(*lookup.rangeColumn) : nullptr;
    std::shared_ptr<const RowIndex>& index = m_indexes[lookup.columns][lookup.rangeColumn];
    if (!index) {
        const std::string name = fmt::format("{};{};{}", fmt::join(lookup.columns, ","),
                                             lookup.rangeColumn.value_or(m_columns.size()), m_name);
        index = keptBetweenQueries<RowIndex>(*m_source.index, name, [&] {
            std::vector<const ColumnReader*> equal;
            for (const std::size_t column : lookup.columns)
                equal.push_back(&readerOf(column));
            return RowIndex(m_rowCount, equal, ordered, m_source.progress);
        });
    }
    return index->find(lookup.values, ordered, lookup.range);
}

std::unique_ptr<TableAccess> accessTo(const SqlSource& source, const SqlTable& table)
{
    if (table.newAccess != nullptr)
        return table.newAccess(source, table);
    return std::make_unique<NumberedRows>(source, std::string(table.name), table.columns, table.countRows(source));
}

} // namespace opscope
