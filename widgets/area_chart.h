#pragma once

#include "widgets/chart_parts.h"

#include <QWidget>

namespace opscope {

/// Draws stacked bands over equal columns, with a limit above them and a cursor that the mouse and the arrow keys move.
class AreaChart : public QWidget {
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
    /// A mark is a vertical line with a label. Its position goes from 0 to 1 across the plot.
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
        /// The columns are spread evenly over this axis.
        Axis across;
        ValueLabel acrossLabel;
        ValueLabel valueLabel;
    };

    explicit AreaChart(QWidget* parent = nullptr);

    void setContent(Content content);
    const Content& content() const { return m_content; }
    void setCursorPosition(double position);
    QRectF plotArea() const;

Q_SIGNALS:
    void columnChosen(int column);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int columnAt(double position) const;
    void choose(int column);
    PlotFrame frame() const { return {plotArea(), m_content.across, {.most = m_highest}}; }
    double yOf(double value) const;
    void paintBands(QPainter& painter) const;
    void paintMarks(QPainter& painter) const;
    std::vector<LegendEntry> legend() const;

    Content m_content;
    double m_highest = 1;
    double m_cursor = 0;
};

} // namespace opscope
