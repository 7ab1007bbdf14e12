#pragma once

#include "views/tables/report_header.h"

#include <QTreeView>

#include <unordered_set>

namespace opscope {

/// Shows the table of one view. It keeps what is expanded from one report to the next.
class ReportTree : public QTreeView {
    Q_OBJECT

public:
    explicit ReportTree(const View* view, QWidget* parent = nullptr);

    ReportModel& reportModel() const { return *m_model; }
    ReportHeader& columns() const { return *m_header; }
    /// Shows `report`, and expands what was expanded before. It also expands the hottest path or, in a compared tree,
    /// the paths to the changes. Null forgets what was expanded.
    void setReport(std::shared_ptr<const Report> report, TableFormat format = {});
    /// Selects `row` and scrolls to it without emitting `picked`. None clears the selection.
    void showRow(RowId row);
    /// Does the same for the first of `rows`, and selects the others too.
    void showRows(const std::vector<RowId>& rows);
    /// Returns the row whose children are the top level. It is the root, unless rows got too deep to leave room for
    /// their names.
    RowId topRow() const { return m_model->rowAt(rootIndex()); }
    /// Brings back the levels above the top row.
    void showHigherLevels();
    /// Returns the selected rows under their headings, with tabs between the visible columns.
    QString selectedText() const;

Q_SIGNALS:
    void picked(opscope::RowId row);
    void topRowChanged();

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    /// Returns how far the rows may be indented before their names get too short to read.
    int indentRoomPx() const;
    std::uint32_t levelsThatFit() const;
    void setTopRow(RowId row);
    void makeRoomFor(RowId row, std::uint32_t levelsBelow);
    void fitIndentation();
    void expandRemembered();
    void expandHottestPath();
    void expandToChanges();

    ReportModel* m_model;
    ReportHeader* m_header;
    std::unordered_set<std::size_t> m_expanded;
    std::unordered_set<std::size_t> m_collapsed;
    /// Holds the depth of the deepest row that has been in the tree since the top row was set.
    std::uint32_t m_deepest = 1;
    /// This flag is set while the program, and not the user, is expanding or selecting rows.
    bool m_quiet = false;
};

} // namespace opscope
