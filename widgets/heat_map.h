#pragma once

#include "widgets/zoomable_chart.h"

#include <functional>

namespace opscope {

/// Draws a grid of values, coloured by how far each lies from the usual one. The grid's longer side runs across. Where
/// cells are smaller than a pixel, the one that stands out most is drawn.
class HeatMap : public ZoomableChart {
    Q_OBJECT

public:
    struct Content {
        Categories rowNames;
        Categories columnNames;
        /// Holds the values row after row. A cell without a value is NaN.
        std::vector<double> values;
        double usual = 0;
        /// A value that differs from `usual` by this much gets the strong colour of a culprit. It is negative if the
        /// low values are the culprits. Values on the other side are grey.
        double fullScale = 1;
        ValueLabel label;
    };

    explicit HeatMap(QWidget* parent = nullptr);

    void setContent(Content content);
    /// Outlines a row, or none if `row` is -1.
    void setCurrentRow(int row);
    QRectF plotArea() const override;
    QRectF boxOf(int row, int column) const;

Q_SIGNALS:
    /// The user has chosen a cell by a click or with Enter. `isSecond` says that Ctrl was held.
    void chosen(int row, int column, bool isSecond);

protected:
    void paintChart(QPainter& painter) override;
    QString describeAt(QPointF position) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Says whether the content's rows run across the screen, which they do unless there are more columns. A cell on
    /// screen is a point, with x across.
    bool rowsRunAcross() const { return m_content.rowNames.count >= m_content.columnNames.count; }
    const Categories& namesAcross() const { return rowsRunAcross() ? m_content.rowNames : m_content.columnNames; }
    const Categories& namesDown() const { return rowsRunAcross() ? m_content.columnNames : m_content.rowNames; }
    /// Turns a position on screen into one with the row as x and the column as y, and back.
    QPoint turned(QPoint cell) const { return rowsRunAcross() ? cell : cell.transposed(); }
    double valueAt(QPoint cell) const;
    /// Returns the cells that are at least partly in view.
    QRect visibleCells() const;
    QRectF boxAt(QPoint cell) const;
    std::optional<QPoint> cellAt(QPointF position) const;
    QColor colorOf(double value) const;
    QImage cellsAsImage() const;
    void paintNames(QPainter& painter) const;
    void paintValues(QPainter& painter) const;
    void choose(Qt::KeyboardModifiers modifiers);

    Content m_content;
    QPoint m_focus;
    int m_currentRow = -1;
};

} // namespace opscope
