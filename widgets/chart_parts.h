// All charts draw their axes, ticks and legends with these parts.
#pragma once

#include "base/axis.h"

#include <QColor>
#include <QRectF>
#include <QString>
#include <functional>

class QPainter;

namespace opscope {

using ValueLabel = std::function<QString(double value)>;

/// Describes a chart's plot, which has a numeric axis along its bottom and one up its left side.
struct PlotFrame {
    QRectF area;
    Axis x;
    Axis y;

    double xPxOf(double value) const { return area.left() + x.positionOf(value) * area.width(); }
    double yPxOf(double value) const { return area.bottom() - y.positionOf(value) * area.height(); }
    QPointF toPixels(QPointF value) const { return {xPxOf(value.x()), yPxOf(value.y())}; }

    /// Draws a line across the plot at each tick, with its label below or to the left of the plot. An axis whose
    /// function for labels is empty gets no ticks.
    void paintAxes(QPainter& painter, const ValueLabel& xLabel, const ValueLabel& yLabel) const;
};

/// Gives the names along an axis of equal cells. There may be a hundred thousand, so each is worded only when it is
/// shown.
struct Categories {
    int count = 0;
    std::function<QString(int)> at;
};

/// Writes as many names as fit into `strip`, over whose width or height the cells are spread. Only those that lie in
/// the painter's clip are written.
void paintCategories(QPainter& painter, const Categories& names, const QRectF& strip, Qt::Orientation orientation);

struct LegendEntry {
    enum class Shape : std::uint8_t { Patch, Dot, DashedLine };

    QString name;
    QColor color;
    Shape shape = Shape::Patch;
};

/// Fills `box` line by line, and leaves out the entries for which it has no room. With `Qt::Vertical`, each entry has a
/// line of its own.
void paintLegend(QPainter& painter, const std::vector<LegendEntry>& entries, const QRectF& box,
                 Qt::Orientation orientation = Qt::Horizontal);

/// Writes a few words in the lower right corner of `area`, over whatever is there.
void paintRemark(QPainter& painter, const QRectF& area, const QString& remark);

/// Labels an axis that counts nanoseconds.
QString nanosLabel(double nanos);

} // namespace opscope
