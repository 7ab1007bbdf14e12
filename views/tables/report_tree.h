#pragma once

#include "views/tables/report_model.h"

#include <QTreeView>

#include <unordered_set>

class QMenu;

namespace opscope {

/// The table of one view. It keeps what is expanded from one report to the next, and never sorts by itself.
class ReportTree : public QTreeView {
    Q_OBJECT

public:
    explicit ReportTree(View view, QWidget* parent = nullptr);

    ReportModel& reportModel() const { return *m_model; }
    /// Expands the hottest path, and what was expanded before. Null forgets that.
    void setReport(std::shared_ptr<const Report> report);
    /// Selects without announcing it. None clears the selection.
    void showRow(RowId row);
    /// The selected rows under their headings, with tabs between the visible columns.
    QString selectedText() const;
    void fillColumnMenu(QMenu& menu);

    /// Column choices and widths, by column id.
    QVariantMap columnState() const;
    void restoreColumnState(const QVariantMap& state);

Q_SIGNALS:
    void picked(opscope::RowId row);
    void sortRequested(const std::string& orderBy, opscope::Basis orderOn, bool reverse);

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void expandRemembered();
    void expandHottestPath();
    void expandToChanges();
    void arrangeColumns();
    void showSortOrder();
    void requestSort(int section);
    /// Text columns that the user has not sized share the width that the others leave.
    void fitTextColumns();

    ReportModel* m_model;
    std::unordered_set<std::size_t> m_expanded;
    std::unordered_set<std::size_t> m_collapsed;
    QHash<QString, bool> m_chosenColumns;
    QHash<QString, int> m_chosenWidths;
    bool m_fitting = false;
    int m_sortSection = -1;
    bool m_quiet = false;
};

} // namespace opscope
