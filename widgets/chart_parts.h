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

    /// Draws a line across the plot at each tick, with its label below or to the left of the plot.
    void paintAxes(QPainter& painter, const ValueLabel& xLabel, const ValueLabel& yLabel) const;
};

/// Gives the names along an axis of equal cells. There may be a hundred thousand, so each is worded only when it is
/// shown.
struct Categories {
    int count = 0;
    std::function<QString(int)> at;
};

/// Writes as many names as fit into `strip`, over whose width or height the cells are spread.
void paintCategories(QPainter& painter, const Categories& names, const QRectF& strip, Qt::Orientation orientation);

struct LegendEntry {
    enum class Shape : std::uint8_t { Patch, Dot, DashedLine };

    QString name;
    QColor color;
    Shape shape = Shape::Patch;
};

/// Fills `box` line by line, and leaves out the entries for which it has no room.
void paintLegend(QPainter& painter, const std::vector<LegendEntry>& entries, const QRectF& box);

/// A chart tells this many series apart by colour.
inline constexpr std::size_t kSeriesColorCount = 7;

/// Returns the colour of the series at this position. All after the first few are grey.
QColor seriesColor(std::size_t position);

} // namespace opscope
