#pragma once

#include "widgets/chart_parts.h"

#include <QWidget>

namespace opscope {

/// Draws dots and straight lines on two logarithmic axes. A click or the arrow keys pick a dot.
class ScatterPlot : public QWidget {
    Q_OBJECT

public:
    struct Dot {
        /// Holds the dot's position in the units of the axes. Both coordinates must be above 0.
        QPointF at;
        /// The dot's area is proportional to its weight.
        double weight = 1;
        /// Dots of one series share a colour and an entry in the legend.
        QString series;
        /// The tooltip is plain text.
        QString tooltip;
    };
    /// A limit rises in proportion to x until it reaches its ceiling. A slope or a ceiling of 0 means that it has none.
    struct Limit {
        double slope = 0;
        double ceiling = 0;
        QString slopeLabel;
        QString ceilingLabel;
    };
    struct Caption {
        QString title;
        ValueLabel label;
    };

    ScatterPlot(Caption x, Caption y, QWidget* parent = nullptr);

    /// Replaces the content. The dots must come heaviest first, so that light ones are drawn on top.
    void setContent(std::vector<Dot> dots, std::vector<Limit> limits = {});
    /// Draws a ring around the dot at this position, or around none if `dot` is -1.
    void setCurrent(int dot);
    int current() const { return m_current; }
    QPointF centreOf(int dot) const { return toPixels(m_dots[static_cast<std::size_t>(dot)].at); }

Q_SIGNALS:
    void picked(int dot);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QRectF plotArea() const;
    PlotFrame frame() const { return {plotArea(), m_xAxis, m_yAxis}; }
    QPointF toPixels(QPointF value) const { return frame().toPixels(value); }
    double radiusPxOf(const Dot& dot) const;
    QColor colorOf(const QString& series) const;
    /// Returns the index of the dot at `position`, or -1 if there is none.
    int dotAt(QPointF position) const;
    void paintCaptions(QPainter& painter) const;
    void paintLimits(QPainter& painter) const;

    Caption m_x;
    Caption m_y;
    std::vector<Dot> m_dots;
    std::vector<Limit> m_limits;
    QStringList m_series;
    Axis m_xAxis = Axis::logarithmicAround({});
    Axis m_yAxis = Axis::logarithmicAround({});
    int m_current = -1;
};

} // namespace opscope
