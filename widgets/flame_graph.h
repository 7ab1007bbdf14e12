#pragma once

#include "query/rows/flame.h"

#include <QAbstractScrollArea>

namespace opscope {

/// Draws the rows of a report as boxes as wide as their time. A click selects a row and zooms to it.
class FlameGraph : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit FlameGraph(QWidget* parent = nullptr);

    void setReport(std::shared_ptr<const Report> report);
    /// Outlines `row`, and zooms out if it is not in view.
    void setCurrent(RowId row);
    /// Returns the row's box in viewport pixels. It is empty if the row is not drawn.
    QRectF boxOf(RowId row) const;

Q_SIGNALS:
    void picked(opscope::RowId row);
    void menuRequested(const QPoint& globalPosition);

protected:
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    int rowHeightPx() const { return fontMetrics().height() + 6; }
    QRectF shapeOf(const FlameBox& box) const;
    QColor colorOf(const FlameBox& box) const;
    RowId rowAt(QPointF position) const;
    void zoomTo(RowId row);

    std::shared_ptr<const Report> m_report;
    std::vector<FlameBox> m_boxes;
    RowId m_zoomed;
    RowId m_current;
};

} // namespace opscope
