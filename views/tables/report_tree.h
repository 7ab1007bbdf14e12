#pragma once

#include "views/tables/report_header.h"

#include <QTreeView>

#include <unordered_set>

namespace opscope {

/// The table of one view. It keeps what is expanded from one report to the next.
class ReportTree : public QTreeView {
    Q_OBJECT

public:
    explicit ReportTree(const View* view, QWidget* parent = nullptr);

    ReportModel& reportModel() const { return *m_model; }
    ReportHeader& columns() const { return *m_header; }
    /// Expands the hottest path, and what was expanded before. Null forgets that.
    void setReport(std::shared_ptr<const Report> report);
    /// Selects without announcing it. None clears the selection.
    void showRow(RowId row);
    /// The selected rows under their headings, with tabs between the visible columns.
    QString selectedText() const;

Q_SIGNALS:
    void picked(opscope::RowId row);

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void expandRemembered();
    void expandHottestPath();
    void expandToChanges();

    ReportModel* m_model;
    ReportHeader* m_header;
    std::unordered_set<std::size_t> m_expanded;
    std::unordered_set<std::size_t> m_collapsed;
    /// What happens is not the user's doing.
    bool m_quiet = false;
};

} // namespace opscope
