#pragma once

#include "sql/result_page.h"

#include <QTreeView>

namespace opscope {

/// Shows one page of a query's rows.
class ResultTable : public QTreeView {
    Q_OBJECT

public:
    explicit ResultTable(QWidget* parent = nullptr);

    /// Shows the page, or nothing if it is null, and returns the one that was shown before.
    std::shared_ptr<const ResultPage> showPage(std::shared_ptr<const ResultPage> page);
    const ResultPage* page() const;
    /// Returns the slices whose ids are in the selected rows, sorted by id.
    std::vector<SliceId> selectedSlices() const;
    /// Returns the slice whose id is in the cell, or else the first of its row. It is none if the row has no slice.
    SliceId sliceAt(const QModelIndex& cell) const;
    /// Returns the titles and the selected rows, or all rows of the page if none is selected, with tabs between cells.
    QString selectedText() const;

Q_SIGNALS:
    void picked();

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    class Model;

    std::vector<std::size_t> selectedRows() const;
    void fitColumns();

    Model* m_model;
};

} // namespace opscope
