#pragma once

#include "widgets/zoomable_chart.h"

namespace opscope {

/// Draws stacked bands over equal columns, with a limit above them and a cursor that the mouse and the arrow keys move.
class AreaChart : public ZoomableChart {
    Q_OBJECT

public:
    struct Band {
        QString name;
        QColor color;
    };
    struct Column {
        /// Holds one value for each band, from the bottom up.
        std::vector<double> values;
        /// Holds the height of the limit, in the unit of the values. It is 0 if the column has no limit.
        double limit = 0;
    };
    /// A mark is a vertical line with a label. Its position is a value on the axis across.
    struct Mark {
        double position = 0;
        QString label;
        bool isAlarm = false;
    };
    struct Content {
        std::vector<Band> bands;
        std::vector<Column> columns;
        std::vector<Mark> marks;
        QString limitName;
        /// Holds the most that there is room for, in the unit of the values. It is 0 if that is unknown.
        double capacity = 0;
        /// The highest value or limit of the whole chart, which may lie outside the columns.
        double highest = 0;
        Axis across;
        /// The columns are spread evenly over this part of `across`.
        Axis ofColumns;
        ValueLabel acrossLabel;
        ValueLabel valueLabel;
    };

    explicit AreaChart(QWidget* parent = nullptr);

    void setContent(Content content);
    const Content& content() const { return m_content; }
    /// Puts the cursor at a value on the axis across.
    void setCursorPosition(double position);
    QRectF plotArea() const override;

Q_SIGNALS:
    void columnChosen(int column);

protected:
    void paintChart(QPainter& painter) override;
    QString describeAt(QPointF position) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int columnAt(double position) const;
    double positionAt(double xPx) const;
    void choose(int column);
    PlotFrame frame() const { return frameFor(m_content.across, m_up); }
    void paintBands(QPainter& painter) const;
    void paintMarks(QPainter& painter) const;
    void paintCapacity(QPainter& painter) const;

    Content m_content;
    Axis m_up;
    std::vector<LegendEntry> m_legend;
    int m_legendPx = 0;
    double m_cursor = 0;
};

} // namespace opscope
