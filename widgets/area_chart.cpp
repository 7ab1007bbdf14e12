#include "widgets/area_chart.h"

#include "widgets/metrics.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <cmath>

namespace opscope {
namespace {

/// Lists the limit and the bands that have any height, from the top down as they are drawn.
std::vector<LegendEntry> legendOf(const AreaChart::Content& content)
{
    using Column = AreaChart::Column;
    std::vector<LegendEntry> entries;
    if (std::ranges::any_of(content.columns, [](const Column& column) { return column.limit > 0; }))
        entries.push_back({content.limitName, colors::mutedText(), LegendEntry::Shape::DashedLine});
    for (std::size_t above = content.bands.size(); above > 0; --above) {
        if (std::ranges::any_of(content.columns, [&](const Column& column) { return column.values[above - 1] > 0; }))
            entries.push_back({content.bands[above - 1].name, content.bands[above - 1].color});
    }
    return entries;
}

} // namespace

AreaChart::AreaChart(QWidget* parent) : ZoomableChart(Qt::Horizontal, parent) {}

void AreaChart::setContent(Content content)
{
    // A capacity far above the curve would squash it, and is then only named.
    constexpr double kMostCapacityFactor = 2.5;
    m_content = std::move(content);
    const bool drawsCapacity = m_content.capacity <= kMostCapacityFactor * m_content.highest;
    m_up = Axis::upTo(std::max(m_content.highest, drawsCapacity ? m_content.capacity : 0));
    m_legend = legendOf(m_content);
    m_legendPx = 0;
    for (const Band& band : m_content.bands)
        m_legendPx = std::max(m_legendPx, fontMetrics().horizontalAdvance(band.name) + 2 * fontMetrics().height());
    update();
}

void AreaChart::setCursorPosition(double position)
{
    m_cursor = position;
    update();
}

QRectF AreaChart::plotArea() const
{
    const int linePx = fontMetrics().height();
    const int labelsPx = fontMetrics().horizontalAdvance("0.00 MB") + kLoosePx;
    return QRectF(rect()).adjusted(labelsPx, linePx + kSnugPx, -std::min(m_legendPx, width() * 2 / 5) - kLoosePx,
                                   -linePx - kSnugPx);
}

int AreaChart::columnAt(double position) const
{
    const auto count = static_cast<double>(m_content.columns.size());
    return static_cast<int>(std::clamp(m_content.ofColumns.positionOf(position) * count, 0.0, count - 1));
}

double AreaChart::positionAt(double xPx) const
{
    return frame().x.valueAt((xPx - plotArea().left()) / plotArea().width());
}

void AreaChart::paintBands(QPainter& painter) const
{
    const PlotFrame plot = frame();
    const bool isOneMoment = m_content.ofColumns.most <= m_content.ofColumns.least;
    double leftPx = isOneMoment ? plot.area.left() : plot.xPxOf(m_content.ofColumns.least);
    const double rightPx = isOneMoment ? plot.area.right() : plot.xPxOf(m_content.ofColumns.most);
    const double widthPx = (rightPx - leftPx) / static_cast<double>(m_content.columns.size());
    QPolygonF limit;
    for (const Column& column : m_content.columns) {
        double height = 0;
        double belowPx = plot.area.bottom();
        for (std::size_t band = 0; band < column.values.size(); ++band) {
            height += column.values[band];
            const double abovePx = std::round(plot.yPxOf(std::clamp(height, 0.0, m_up.most)));
            painter.fillRect(QRectF(leftPx, abovePx, std::ceil(widthPx), belowPx - abovePx),
                             m_content.bands[band].color);
            belowPx = abovePx;
        }
        const double limitPx = plot.yPxOf(column.limit);
        // A dashed line is slow to draw, so a level stretch gets no further points.
        if (column.limit > 0 && !limit.isEmpty() && limit.last().y() == limitPx)
            limit.last().setX(std::min(leftPx + widthPx, 1.0 * width()));
        else if (column.limit > 0)
            limit << QPointF(std::clamp(leftPx, 0.0, 1.0 * width()), limitPx)
                  << QPointF(std::clamp(leftPx + widthPx, 0.0, 1.0 * width()), limitPx);
        leftPx += widthPx;
    }
    painter.setPen(QPen(colors::mutedText(), 1.5, Qt::DashLine));
    painter.drawPolyline(limit);
}

void AreaChart::paintMarks(QPainter& painter) const
{
    const PlotFrame plot = frame();
    const int linePx = fontMetrics().height();

    // Marks that would crowd each other are left out, unless they are alarms.
    double freeFromPx = 0;
    for (const Mark& mark : m_content.marks) {
        const double xPx = plot.xPxOf(mark.position);
        const double widthPx = fontMetrics().horizontalAdvance(mark.label);
        if ((xPx < freeFromPx && !mark.isAlarm) || xPx < plot.area.left() - 1 || xPx > plot.area.right() + 1)
            continue;
        painter.setPen(QPen(mark.isAlarm ? colors::worse() : colors::mutedText(), mark.isAlarm ? 2 : 1,
                            mark.isAlarm ? Qt::SolidLine : Qt::DotLine));
        painter.drawLine(QLineF(xPx, kTightPx, xPx, plot.area.bottom()));
        const double leftPx = xPx + kTightPx + widthPx > plot.area.right() ? xPx - kTightPx - widthPx : xPx + kTightPx;
        const QRectF box(leftPx, 2, widthPx + 1, linePx);
        painter.fillRect(box, palette().base());
        painter.drawText(box, Qt::AlignLeft, mark.label);
        freeFromPx = xPx + widthPx + linePx;
    }
}

void AreaChart::paintCapacity(QPainter& painter) const
{
    if (m_content.capacity <= 0)
        return;
    const QRectF area = plotArea();
    const QString words = tr("the device has %1").arg(m_content.valueLabel(m_content.capacity));
    const double yPx = frame().yPxOf(m_content.capacity);
    painter.setPen(QPen(colors::text(), 1.5));
    if (m_content.capacity <= m_up.most)
        painter.drawLine(QLineF(area.left(), yPx, area.right(), yPx));
    painter.drawText(QRectF(area.right() + kLoosePx, 2, width(), fontMetrics().height()), Qt::AlignLeft,
                     m_content.capacity <= m_up.most ? QString(u'\u2014') + " " + words : words);
}

void AreaChart::paintChart(QPainter& painter)
{
    if (m_content.columns.empty())
        return;
    const PlotFrame plot = frame();
    plot.paintAxes(painter, m_content.acrossLabel, m_content.valueLabel);
    painter.setClipRect(plot.area.adjusted(-1, -2, 1, 0));
    paintBands(painter);
    painter.fillRect(QRectF(plot.xPxOf(m_cursor) - 1, plot.area.top(), 2, plot.area.height()), colors::text());
    painter.setClipping(false);
    paintMarks(painter);
    paintCapacity(painter);
    paintLegend(painter, m_legend, QRectF(plot.area.topRight() + QPointF(kLoosePx, 0), QPointF(width(), height())),
                Qt::Vertical);
}

QString AreaChart::describeAt(QPointF position) const
{
    if (m_content.columns.empty() || !plotArea().contains(position))
        return {};
    const Column& column = m_content.columns[static_cast<std::size_t>(columnAt(positionAt(position.x())))];
    double height = 0;
    for (std::size_t band = 0; band < column.values.size(); ++band) {
        height += column.values[band];
        if (frame().yPxOf(height) <= position.y())
            return m_content.bands[band].name + "\n" + m_content.valueLabel(column.values[band]);
    }
    return {};
}

void AreaChart::choose(int column)
{
    const int chosen = std::clamp(column, 0, static_cast<int>(m_content.columns.size()) - 1);
    setCursorPosition(m_content.ofColumns.valueAt((chosen + 0.5) / static_cast<double>(m_content.columns.size())));
    Q_EMIT columnChosen(chosen);
}

void AreaChart::mousePressEvent(QMouseEvent* event)
{
    mouseMoveEvent(event);
}

void AreaChart::mouseMoveEvent(QMouseEvent* event)
{
    if (!m_content.columns.empty() && event->buttons().testFlag(Qt::LeftButton) && !plotArea().isEmpty())
        choose(columnAt(positionAt(event->position().x())));
}

void AreaChart::keyPressEvent(QKeyEvent* event)
{
    constexpr int kColumnsWithShift = 20;
    if (m_content.columns.empty() || (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right))
        return QWidget::keyPressEvent(event);
    const int stride = event->modifiers().testFlag(Qt::ShiftModifier) ? kColumnsWithShift : 1;
    choose(columnAt(m_cursor) + (event->key() == Qt::Key_Left ? -stride : stride));
}

} // namespace opscope
