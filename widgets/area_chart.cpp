#include "widgets/area_chart.h"

#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>
#include <numeric>

namespace opscope {

AreaChart::AreaChart(QWidget* parent) : QWidget(parent)
{
    setFocusPolicy(Qt::StrongFocus);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setMinimumHeight(fontMetrics().height() * 8);
}

void AreaChart::setContent(Content content)
{
    m_content = std::move(content);
    m_highest = 1;
    for (const Column& column : m_content.columns)
        m_highest =
            std::max({m_highest, column.limit, std::accumulate(column.values.begin(), column.values.end(), 0.0)});
    update();
}

void AreaChart::setCursorPosition(double position)
{
    m_cursor = std::clamp(position, 0.0, 1.0);
    update();
}

QRectF AreaChart::plotArea() const
{
    const int linePx = fontMetrics().height();
    return QRectF(rect()).adjusted(4.5 * linePx, linePx + 2, -linePx, -3.4 * linePx);
}

double AreaChart::yOf(double value) const
{
    return frame().yPxOf(std::clamp(value, 0.0, m_highest));
}

int AreaChart::columnAt(double position) const
{
    const auto count = static_cast<int>(m_content.columns.size());
    return std::clamp(static_cast<int>(position * count), 0, count - 1);
}

void AreaChart::paintBands(QPainter& painter) const
{
    const QRectF area = plotArea();
    const double widthPx = area.width() / static_cast<double>(m_content.columns.size());
    QPolygonF limit;
    double leftPx = area.left();
    for (const Column& column : m_content.columns) {
        double below = 0;
        for (std::size_t band = 0; band < column.values.size(); ++band) {
            const double above = below + column.values[band];
            painter.fillRect(QRectF(leftPx, yOf(above), std::max(widthPx, 1.0), yOf(below) - yOf(above)),
                             m_content.bands[band].color);
            below = above;
        }
        if (column.limit > 0)
            limit << QPointF(leftPx, yOf(column.limit)) << QPointF(leftPx + widthPx, yOf(column.limit));
        leftPx += widthPx;
    }
    painter.setPen(QPen(colors::mutedText(), 1.5, Qt::DashLine));
    painter.drawPolyline(limit);
}

void AreaChart::paintMarks(QPainter& painter) const
{
    const QRectF area = plotArea();
    const int linePx = fontMetrics().height();

    // Marks that would crowd each other are left out, unless they are alarms.
    double freeFromPx = 0;
    for (const Mark& mark : m_content.marks) {
        const double xPx = area.left() + mark.position * area.width();
        const double widthPx = fontMetrics().horizontalAdvance(mark.label);
        if (xPx < freeFromPx && !mark.isAlarm)
            continue;
        painter.setPen(QPen(mark.isAlarm ? colors::worse() : colors::mutedText(), mark.isAlarm ? 2 : 1,
                            mark.isAlarm ? Qt::SolidLine : Qt::DotLine));
        painter.drawLine(QLineF(xPx, 2, xPx, area.bottom()));
        const QRectF box(xPx + 3 + widthPx > width() ? xPx - 4 - widthPx : xPx + 3, 0, widthPx + 1, linePx);
        painter.fillRect(box, palette().base());
        painter.drawText(box, Qt::AlignLeft, mark.label);
        freeFromPx = xPx + widthPx + linePx;
    }
}

std::vector<LegendEntry> AreaChart::legend() const
{
    std::vector<LegendEntry> entries;
    if (std::ranges::any_of(m_content.columns, [](const Column& column) { return column.limit > 0; }))
        entries.push_back({m_content.limitName, colors::mutedText(), LegendEntry::Shape::DashedLine});
    for (std::size_t band = 0; band < m_content.bands.size(); ++band) {
        if (std::ranges::any_of(m_content.columns, [&](const Column& column) { return column.values[band] > 0; }))
            entries.push_back({m_content.bands[band].name, m_content.bands[band].color});
    }
    return entries;
}

void AreaChart::paintEvent(QPaintEvent* /*event*/)
{
    if (m_content.columns.empty())
        return;
    QPainter painter(this);
    const QRectF area = plotArea();
    frame().paintAxes(painter, m_content.acrossLabel, m_content.valueLabel);
    paintBands(painter);
    paintMarks(painter);
    paintLegend(painter, legend(),
                QRectF(QPointF(8, area.bottom() + fontMetrics().height() + 3), QPointF(width(), height())));
    painter.fillRect(QRectF(area.left() + m_cursor * area.width() - 1, area.top(), 2, area.height()),
                     hasFocus() ? colors::accent() : palette().color(QPalette::Text));
}

bool AreaChart::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString text;
    if (!m_content.columns.empty() && plotArea().contains(help->pos())) {
        const Column& column =
            m_content.columns[static_cast<std::size_t>(columnAt((help->x() - plotArea().left()) / plotArea().width()))];
        double above = 0;
        for (std::size_t band = 0; band < column.values.size() && text.isEmpty(); ++band) {
            above += column.values[band];
            if (yOf(above) <= help->y())
                text = tooltipFor(m_content.bands[band].name + "\n" + m_content.valueLabel(column.values[band]));
        }
    }
    QToolTip::showText(help->globalPos(), text, this);
    return true;
}

void AreaChart::choose(int column)
{
    const int chosen = std::clamp(column, 0, static_cast<int>(m_content.columns.size()) - 1);
    setCursorPosition((chosen + 0.5) / static_cast<double>(m_content.columns.size()));
    Q_EMIT columnChosen(chosen);
}

void AreaChart::mousePressEvent(QMouseEvent* event)
{
    mouseMoveEvent(event);
}

void AreaChart::mouseMoveEvent(QMouseEvent* event)
{
    if (!m_content.columns.empty() && event->buttons().testFlag(Qt::LeftButton))
        choose(columnAt((event->position().x() - plotArea().left()) / plotArea().width()));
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
