#pragma once

#include "query/tables/window_table.h"

#include <QAbstractItemModel>

#include <unordered_map>

namespace opscope {

/// Gives a tree view the rows below a report's root, in the report's order. A row with very many children lists the
/// first of them and then a "Show more" line, because a tree view lays out every row that it is given.
class ReportModel : public QAbstractItemModel {
    Q_OBJECT

public:
    explicit ReportModel(const View* view, QObject* parent = nullptr);

    /// Replaces the report. Null empties the model. `format` must have been made from it.
    void setReport(std::shared_ptr<const Report> report, TableFormat format);
    const TableFormat& format() const { return m_format; }
    /// Gives one column bars, which is all that a table has room for. -1 gives none any.
    void setSectionWithBars(int section) { m_sectionWithBars = section; }
    /// Returns the cell with all its digits and its own unit.
    QString fullTextOf(const QModelIndex& index) const;
    const std::shared_ptr<const Report>& report() const { return m_report; }
    const std::vector<TableColumn>& columns() const { return m_columns; }

    /// Returns the report row at `index`, or none for a "Show more" line.
    RowId rowAt(const QModelIndex& index) const;
    /// Returns the index of `row`, after listing as many of its and its ancestors' siblings as that takes.
    QModelIndex reach(RowId row);
    /// Lists more rows if `index` is a "Show more" line, and otherwise does nothing.
    void listMore(const QModelIndex& index);

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    bool hasChildren(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Children {
        std::vector<RowId> all;
        int listed = 0;
        bool offersMore = false;
    };

    Children& childrenOf(RowId row) const;
    QModelIndex indexOf(RowId row) const;
    void listUpTo(RowId parent, int count);
    QString textOf(RowId row, int section) const;
    QVariant barColorOf(RowId row, const TableColumn& column) const;
    QVariant inkOf(RowId row, const TableColumn& column) const;

    std::vector<TableColumn> m_columns;
    std::shared_ptr<const Report> m_report;
    TableFormat m_format;
    int m_sectionWithBars = -1;
    mutable std::unordered_map<std::uint32_t, Children> m_children;
    /// Caches the cells of text columns, by row and section. A list of devices or types takes a pass over a row's ops,
    /// which is too slow to repeat on every paint.
    mutable QHash<std::pair<std::uint32_t, int>, QString> m_texts;
};

} // namespace opscope
