#pragma once

#include "base/hues.h"
#include "widgets/zoomable_chart.h"

#include <set>

namespace opscope {

/// Draws dots and straight lines on two logarithmic axes. A click or the arrow keys pick a dot.
class ScatterPlot : public ZoomableChart {
    Q_OBJECT

public:
    struct Dot {
        /// Holds the dot's position in the units of the axes. Both coordinates must be above 0.
        QPointF at;
        /// The dot's area is proportional to its weight.
        double weight = 1;
        Hue hue = Hue::GpuCompute;
        /// The heaviest dots have their labels beside them, where there is room. Label and tooltip are plain text.
        QString label;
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
    QRectF plotArea() const override;
    int current() const { return m_current; }
    QPointF centreOf(int dot) const { return toPixels(m_dots[static_cast<std::size_t>(dot)].at); }

Q_SIGNALS:
    void picked(int dot);

protected:
    void paintChart(QPainter& painter) override;
    QString describeAt(QPointF position) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    PlotFrame frame() const { return frameFor(m_xAxis, m_yAxis); }
    QPointF toPixels(QPointF value) const { return frame().toPixels(value); }
    double radiusPxOf(const Dot& dot) const;
    QRectF boxOf(const Dot& dot) const;
    /// Returns the index of the dot at `position`, or -1 if there is none.
    int dotAt(QPointF position) const;
    void paintCaptions(QPainter& painter) const;
    void paintLimits(QPainter& painter) const;
    void paintLabels(QPainter& painter) const;

    Caption m_x;
    Caption m_y;
    std::vector<Dot> m_dots;
    std::vector<Limit> m_limits;
    std::set<Hue> m_hues;
    Axis m_xAxis = Axis::logarithmicAround({});
    Axis m_yAxis = Axis::logarithmicAround({});
    int m_current = -1;
};

} // namespace opscope
