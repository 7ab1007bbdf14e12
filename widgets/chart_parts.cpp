#include "widgets/chart_parts.h"

#include "widgets/theme.h"

#include <QPainter>
#include <array>
#include <cmath>

namespace opscope {

void PlotFrame::paintAxes(QPainter& painter, const ValueLabel& xLabel, const ValueLabel& yLabel) const
{
    const int linePx = painter.fontMetrics().height();
    const auto paintTick = [&](const QLineF& line, const QRectF& box, Qt::Alignment alignment, const QString& label) {
        painter.setPen(colors::rule());
        painter.drawLine(line);
        painter.setPen(colors::mutedText());
        painter.drawText(box, static_cast<int>(alignment), label);
    };
    for (const double value : x.ticks(area.width() / (5 * linePx))) {
        const double xPx = xPxOf(value);
        paintTick({xPx, area.top(), xPx, area.bottom()},
                  QRectF(xPx - 3 * linePx, area.bottom() + 2, 6 * linePx, linePx), Qt::AlignCenter, xLabel(value));
    }
    for (const double value : y.ticks(area.height() / (1.4 * linePx))) {
        const double yPx = yPxOf(value);
        paintTick({area.left(), yPx, area.right(), yPx}, QRectF(0, yPx - linePx, area.left() - 6, 2 * linePx),
                  Qt::AlignRight | Qt::AlignVCenter, yLabel(value));
    }
}

void paintCategories(QPainter& painter, const Categories& names, const QRectF& strip, Qt::Orientation orientation)
{
    const QFontMetrics metrics = painter.fontMetrics();
    const bool isAcross = orientation == Qt::Horizontal;
    const double cellPx = (isAcross ? strip.width() : strip.height()) / names.count;
    const double neededPx = isAcross ? 4.5 * metrics.height() : metrics.height();
    const auto stride = static_cast<int>(std::min<double>(std::ceil(neededPx / cellPx), names.count));
    painter.setPen(colors::mutedText());
    for (int position = 0; stride > 0 && position + stride <= names.count; position += stride) {
        const QRectF box =
            isAcross ? QRectF(strip.left() + position * cellPx, strip.top(), stride * cellPx, strip.height())
                     : QRectF(strip.left(), strip.top() + position * cellPx, strip.width(), std::max(cellPx, neededPx));
        const Qt::Alignment across = stride == 1 ? Qt::AlignHCenter : Qt::AlignLeft;
        painter.drawText(box, static_cast<int>((isAcross ? across : Qt::AlignRight) | Qt::AlignVCenter),
                         metrics.elidedText(names.at(position), Qt::ElideMiddle, qRound(box.width())));
    }
}

void paintLegend(QPainter& painter, const std::vector<LegendEntry>& entries, const QRectF& box)
{
    const QFontMetrics metrics = painter.fontMetrics();
    const int linePx = metrics.height();
    QPointF at = box.topLeft();
    for (const LegendEntry& entry : entries) {
        const QString label = metrics.elidedText(entry.name, Qt::ElideMiddle, 13 * linePx);
        const double widthPx = 1.6 * linePx + metrics.horizontalAdvance(label);
        if (at.x() + widthPx > box.right())
            at = {box.left(), at.y() + linePx};
        if (at.y() + linePx > box.bottom())
            return;
        painter.setPen(colors::mutedText());
        painter.drawText(QRectF(at.x() + linePx, at.y(), widthPx, linePx), Qt::AlignLeft, label);

        const QRectF swatch(at.x(), at.y() + 0.15 * linePx, 0.7 * linePx, 0.7 * linePx);
        if (entry.shape == LegendEntry::Shape::Patch) {
            painter.fillRect(swatch, entry.color);
        } else if (entry.shape == LegendEntry::Shape::Dot) {
            painter.setBrush(entry.color);
            painter.drawEllipse(swatch);
        } else {
            painter.setPen(QPen(entry.color, 1.5, Qt::DashLine));
            painter.drawLine(QLineF(swatch.left(), swatch.center().y(), swatch.right(), swatch.center().y()));
        }
        at.rx() += widthPx;
    }
}

QColor seriesColor(std::size_t position)
{
    constexpr std::array<int, kSeriesColorCount> kHues{210, 25, 140, 285, 350, 55, 180};
    return position < kHues.size() ? colors::fill(kHues[position]) : colors::neutralFill();
}

} // namespace opscope
