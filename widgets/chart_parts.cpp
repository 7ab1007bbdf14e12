#include "widgets/chart_parts.h"

#include "base/units.h"
#include "widgets/metrics.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QPainter>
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
    for (const double value : xLabel ? x.ticks(area.width() / (4.5 * linePx)) : std::vector<double>()) {
        const double xPx = xPxOf(value);
        paintTick({xPx, area.top(), xPx, area.bottom()},
                  QRectF(xPx - 3 * linePx, area.bottom() + 2, 6 * linePx, linePx), Qt::AlignCenter, xLabel(value));
    }
    for (const double value : yLabel ? y.ticks(area.height() / (1.6 * linePx)) : std::vector<double>()) {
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
    const double neededPx =
        isAcross ? metrics.horizontalAdvance(names.at(names.count - 1)) + 1.0 * kSnugPx : metrics.height();
    const auto stride = static_cast<int>(std::min<double>(std::ceil(neededPx / cellPx), names.count));
    painter.setPen(colors::mutedText());
    for (int position = 0; stride > 0 && position + stride <= names.count; position += stride) {
        const QRectF box =
            isAcross ? QRectF(strip.left() + position * cellPx, strip.top(), stride * cellPx, strip.height())
                     : QRectF(strip.left(), strip.top() + position * cellPx, strip.width(), std::max(cellPx, neededPx));
        if (painter.hasClipping() && !painter.clipBoundingRect().intersects(box))
            continue;
        const Qt::Alignment across = stride == 1 ? Qt::AlignHCenter : Qt::AlignLeft;
        painter.drawText(box, static_cast<int>((isAcross ? across : Qt::AlignRight) | Qt::AlignVCenter),
                         metrics.elidedText(names.at(position), Qt::ElideMiddle, qRound(box.width())));
    }
}

void paintLegend(QPainter& painter, const std::vector<LegendEntry>& entries, const QRectF& box,
                 Qt::Orientation orientation)
{
    const QFontMetrics metrics = painter.fontMetrics();
    const int linePx = metrics.height();
    QPointF at = box.topLeft();
    for (const LegendEntry& entry : entries) {
        const QString label = metrics.elidedText(entry.name, Qt::ElideMiddle, qRound(box.width()) - linePx);
        const double widthPx = 1.8 * linePx + metrics.horizontalAdvance(label);
        if (at.x() > box.left() && (orientation == Qt::Vertical || at.x() + widthPx - 0.8 * linePx > box.right()))
            at = {box.left(), at.y() + linePx};
        if (at.y() + linePx > box.bottom())
            return;
        painter.setPen(colors::mutedText());
        painter.drawText(QRectF(at.x() + linePx, at.y(), widthPx, linePx), Qt::AlignLeft, label);

        const QRectF swatch(at.x(), at.y() + 0.15 * linePx, 0.7 * linePx, 0.7 * linePx);
        if (entry.shape == LegendEntry::Shape::Patch) {
            painter.fillRect(swatch, entry.color);
        } else if (entry.shape == LegendEntry::Shape::Dot) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(entry.color);
            painter.drawEllipse(swatch);
        } else {
            painter.setPen(QPen(entry.color, 1.5, Qt::DashLine));
            painter.drawLine(QLineF(swatch.left(), swatch.center().y(), swatch.right(), swatch.center().y()));
        }
        at.rx() += widthPx;
    }
}

void paintRemark(QPainter& painter, const QRectF& area, const QString& remark)
{
    const QRectF box =
        painter.boundingRect(area.adjusted(0, 0, -kSnugPx, -kTightPx), Qt::AlignRight | Qt::AlignBottom, remark);
    painter.fillRect(box.adjusted(-kTightPx, -2, kTightPx, 2), colors::panel());
    painter.setPen(colors::text());
    painter.drawText(box, remark);
}

QString nanosLabel(double nanos)
{
    constexpr std::int64_t kNanosPerMicro = 1000;
    return nanos == 0 ? "0" : toQt(units::exactTime(static_cast<Wide>(std::round(nanos)), kNanosPerMicro));
}

} // namespace opscope
