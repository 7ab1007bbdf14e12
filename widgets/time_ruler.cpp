#include "widgets/time_ruler.h"

#include "base/units.h"
#include "timeline/ruler.h"
#include "widgets/metrics.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>

namespace opscope {

TimeRuler::TimeRuler(QWidget* parent) : QWidget(parent)
{
    setFont(fontOf(TextStyle::Small));
    setFixedHeight(fontMetrics().height() + 6);
    setCursor(Qt::SplitHCursor);
    setAccessibleName(tr("Time ruler"));
    setToolTip(tr("Drag to measure a range and count only that in the tables"));
}

void TimeRuler::setAxis(const TimeScale& scale, std::int64_t ticksPerMicro, int gutterPx)
{
    m_scale = scale;
    m_ticksPerMicro = ticksPerMicro;
    m_gutterPx = gutterPx;
    update();
}

void TimeRuler::setTitle(const QString& title)
{
    m_title = title;
    update();
}

void TimeRuler::setRange(std::optional<Interval> range)
{
    m_range = range;
    update();
}

void TimeRuler::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const Ruler ruler =
        rulerFor(m_scale, width() - m_gutterPx, fontMetrics().horizontalAdvance("0000.00 ms  "), m_ticksPerMicro);
    painter.setPen(colors::text());
    const int titlePx = m_gutterPx - kLoosePx - fontMetrics().horizontalAdvance(toQt(ruler.offset));
    painter.drawText(rect().adjusted(kSnugPx, 0, 0, 0), Qt::AlignVCenter,
                     fontMetrics().elidedText(m_title, Qt::ElideRight, titlePx));
    painter.setPen(colors::mutedText());
    painter.drawText(QRect(0, 0, m_gutterPx - 6, height()), Qt::AlignRight | Qt::AlignVCenter, toQt(ruler.offset));
    painter.translate(m_gutterPx, 0);
    painter.setClipRect(rect());
    for (const RulerTick& mark : ruler.ticks) {
        painter.fillRect(QRectF(std::round(mark.xPx), kTightPx, 1, height()), colors::rule());
        if (mark.xPx > -kTightPx &&
            mark.xPx + kTightPx + fontMetrics().horizontalAdvance(toQt(mark.label)) <= width() - m_gutterPx)
            painter.drawText(QRectF(std::round(mark.xPx) + 4, 0, 300, height()), Qt::AlignVCenter, toQt(mark.label));
    }
    if (!m_range)
        return;
    const double leftPx = std::max(-1.0, m_scale.xOf(m_range->start));
    const double rightPx = std::min<double>(width() - m_gutterPx, m_scale.xOf(m_range->end));
    const QString length = toQt(units::exactTime(m_range->length(), m_ticksPerMicro));
    const double labelPx = fontMetrics().horizontalAdvance(length) + 10;
    if (rightPx < leftPx)
        return;
    painter.fillRect(QRectF(leftPx, 0, rightPx - leftPx, height()), palette().highlight());
    const QRectF label((leftPx + rightPx - labelPx) / 2, 1, labelPx, height() - 3);
    painter.fillRect(label, palette().highlight());
    painter.setPen(palette().color(QPalette::HighlightedText));
    painter.drawText(label, Qt::AlignCenter, length);
}

std::optional<Interval> TimeRuler::draggedTo(double xPx) const
{
    const auto timeAt = [&](double px) { return std::max<Ticks>(0, m_scale.timeAt(std::max(0.0, px - m_gutterPx))); };
    const Interval range{timeAt(std::min(xPx, m_pressPx)), timeAt(std::max(xPx, m_pressPx))};
    return std::abs(xPx - m_pressPx) < 3 || range.start == range.end ? std::nullopt : std::optional(range);
}

void TimeRuler::mousePressEvent(QMouseEvent* event)
{
    m_pressPx = event->position().x();
}

void TimeRuler::mouseMoveEvent(QMouseEvent* event)
{
    Q_EMIT rangeDragged(draggedTo(event->position().x()));
}

void TimeRuler::mouseReleaseEvent(QMouseEvent* event)
{
    Q_EMIT rangeChosen(draggedTo(event->position().x()));
}

} // namespace opscope
