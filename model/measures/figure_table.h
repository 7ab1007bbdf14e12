#pragma once

#include "measures/figures.h"

#include <memory>
#include <span>
#include <vector>

namespace opscope {

/// Holds the figures of many ops or nodes, with a column for each figure. Most recordings have only a few of the
/// eleven, and a figure that is 0 in every row takes no memory. Copies of a table share each column until one of them
/// changes it.
template <class IdType>
class FigureTable {
public:
    FigureTable() = default;
    /// All figures start at 0.
    explicit FigureTable(std::size_t rowCount) : m_rowCount(rowCount) {}

    std::size_t size() const { return m_rowCount; }

    std::int64_t at(IdType row, Figure figure) const
    {
        const Values& values = m_columns[static_cast<std::size_t>(figure)];
        return values ? (*values)[row.index] : 0;
    }
    Figures operator[](IdType row) const
    {
        Figures figures;
        for (const Figure figure : kFigures)
            figures[figure] = at(row, figure);
        return figures;
    }
    /// Returns each figure's sum over all rows.
    Figures sum() const
    {
        Figures figures;
        for (const Figure figure : kFigures) {
            for (const std::int64_t value : column(figure))
                figures[figure] += value;
        }
        return figures;
    }

    void add(IdType row, Figure figure, std::int64_t amount)
    {
        if (amount != 0)
            columnToChange(figure)[row.index] += amount;
    }
    void add(IdType row, const Figures& figures)
    {
        for (const Figure figure : kFigures)
            add(row, figure, figures[figure]);
    }
    void set(IdType row, const Figures& figures)
    {
        for (const Figure figure : kFigures) {
            if (at(row, figure) != figures[figure])
                columnToChange(figure)[row.index] = figures[figure];
        }
    }

    /// Returns the figure's value for every row. The result is empty if no row has the figure.
    std::span<const std::int64_t> column(Figure figure) const
    {
        const Values& values = m_columns[static_cast<std::size_t>(figure)];
        return values ? *values : std::span<const std::int64_t>();
    }
    /// Returns a writable column with a value for every row. It may be used only until the table is next copied.
    std::span<std::int64_t> columnToChange(Figure figure)
    {
        Values& values = m_columns[static_cast<std::size_t>(figure)];
        if (!values)
            values = std::make_shared<std::vector<std::int64_t>>(m_rowCount);
        else if (values.use_count() > 1)
            values = std::make_shared<std::vector<std::int64_t>>(*values);
        return *values;
    }

    /// Makes equal columns share their memory. Without an accelerator, for example, every time is a CPU time.
    void shareEqualColumns()
    {
        for (std::size_t later = 1; later < kFigureCount; ++later) {
            for (std::size_t earlier = 0; earlier < later && m_columns[later]; ++earlier) {
                if (m_columns[earlier] && *m_columns[earlier] == *m_columns[later]) {
                    m_columns[later] = m_columns[earlier];
                    break;
                }
            }
        }
    }

private:
    using Values = std::shared_ptr<std::vector<std::int64_t>>;

    std::size_t m_rowCount = 0;
    std::array<Values, kFigureCount> m_columns;
};

} // namespace opscope
