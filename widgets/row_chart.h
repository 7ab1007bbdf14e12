#pragma once

#include "widgets/zoomable_chart.h"

namespace opscope {

/// Draws a horizontal bar for each row, with coloured parts anywhere along it, above one numeric axis. A click or the
/// arrow keys pick a row.
class RowChart : public ZoomableChart {
    Q_OBJECT

public:
    struct Part {
        double from = 0;
        double length = 0;
        QColor color;
    };
    struct Row {
        QString name;
        /// The bar has the colour of `Content::rest` wherever no part covers it.
        double length = 0;
        std::vector<Part> parts;
        /// The remark is written after the bar.
        QString remark;
        /// The remark of a row that stands out is drawn in any case, and in a strong colour.
        bool standsOut = false;
    };
    struct Content {
        std::vector<Row> rows;
        QColor rest;
        std::vector<LegendEntry> legend;
        ValueLabel label;
        /// Returns plain text on a row's part, or on the row as a whole if `part` is -1.
        std::function<QString(int row, int part)> describe;
    };

    explicit RowChart(Qt::Orientations zoomable, QWidget* parent = nullptr);

    void setContent(Content content);
    const Content& content() const { return m_content; }
    /// Outlines a row, or none if `row` is -1.
    void setCurrentRow(int row);
    QRectF plotArea() const override;
    /// Returns the row's strip across the whole plot.
    QRectF boxOf(int row) const;

Q_SIGNALS:
    /// The user has chosen a row by a click or with Enter. `part` is -1 unless a part was clicked, and `isSecond` says
    /// that Ctrl was held.
    void chosen(int row, int part, bool isSecond);

protected:
    void paintChart(QPainter& painter) override;
    QString describeAt(QPointF position) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int rowCount() const { return static_cast<int>(m_content.rows.size()); }
    PlotFrame frame() const { return frameFor(m_across, {}); }
    /// Returns the row and the part at the position. Either is -1 if there is none.
    std::pair<int, int> partAt(QPointF position) const;
    void paintRow(QPainter& painter, const PlotFrame& plot, int position) const;

    Content m_content;
    Axis m_across;
    int m_namesPx = 0;
    int m_remarksPx = 0;
    int m_currentRow = -1;
    int m_focusedRow = 0;
};

} // namespace opscope
