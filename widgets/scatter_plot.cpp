#include "widgets/scatter_plot.h"

#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace opscope {

ScatterPlot::ScatterPlot(Caption x, Caption y, QWidget* parent) : QWidget(parent), m_x(std::move(x)), m_y(std::move(y))
{
    setFocusPolicy(Qt::StrongFocus);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setMinimumHeight(fontMetrics().height() * 9);
}

void ScatterPlot::setContent(std::vector<Dot> dots, std::vector<Limit> limits)
{
    m_dots = std::move(dots);
    m_limits = std::move(limits);
    m_current = -1;
    m_series.clear();

    std::vector<double> xs;
    std::vector<double> ys;
    for (const Dot& dot : m_dots) {
        xs.push_back(dot.at.x());
        ys.push_back(dot.at.y());
        if (static_cast<std::size_t>(m_series.size()) < kSeriesColorCount && !m_series.contains(dot.series))
            m_series += dot.series;
    }
    for (const Limit& limit : m_limits) {
        if (limit.ceiling > 0)
            ys.push_back(limit.ceiling);
        if (limit.ceiling > 0 && limit.slope > 0)
            xs.push_back(limit.ceiling / limit.slope);
    }
    m_xAxis = Axis::logarithmicAround(xs);
    m_yAxis = Axis::logarithmicAround(ys);
    update();
}

void ScatterPlot::setCurrent(int dot)
{
    m_current = dot;
    update();
}

QRectF ScatterPlot::plotArea() const
{
    const int linePx = fontMetrics().height();
    return QRectF(rect()).adjusted(4 * linePx, 2 * linePx, -2 * linePx, -2.6 * linePx);
}

double ScatterPlot::radiusPxOf(const Dot& dot) const
{
    constexpr double kSmallestPx = 3;
    const double largestPx = std::min(1.3 * fontMetrics().height(), plotArea().height() / 16);
    const double heaviest = m_dots.front().weight;
    return std::max(kSmallestPx, heaviest > 0 ? largestPx * std::sqrt(dot.weight / heaviest) : 0);
}

QColor ScatterPlot::colorOf(const QString& series) const
{
    const qsizetype position = m_series.indexOf(series);
    return position < 0 ? colors::neutralFill() : seriesColor(static_cast<std::size_t>(position));
}

int ScatterPlot::dotAt(QPointF position) const
{
    constexpr double kSlackPx = 2;
    for (int dot = static_cast<int>(m_dots.size()) - 1; dot >= 0; --dot) {
        if (QLineF(position, centreOf(dot)).length() <= radiusPxOf(m_dots[static_cast<std::size_t>(dot)]) + kSlackPx)
            return dot;
    }
    return -1;
}

void ScatterPlot::paintCaptions(QPainter& painter) const
{
    const QRectF area = plotArea();
    const int linePx = fontMetrics().height();
    painter.setPen(colors::mutedText());
    painter.drawText(QRectF(area.left(), area.bottom() + linePx + 4, area.width(), linePx), Qt::AlignCenter, m_x.title);
    painter.drawText(QRectF(6, 4, area.width(), linePx), Qt::AlignLeft, m_y.title);

    std::vector<LegendEntry> legend;
    for (const QString& series : m_series)
        legend.push_back({series, colorOf(series), LegendEntry::Shape::Dot});
    const double leftPx = std::max(area.left(), 6.0 + fontMetrics().horizontalAdvance(m_y.title)) + linePx;
    paintLegend(painter, legend, QRectF(leftPx, 4, width() - leftPx, linePx));
}

void ScatterPlot::paintLimits(QPainter& painter) const
{
    const double left = m_xAxis.least;
    const double right = m_xAxis.most;
    const double bottom = m_yAxis.least;
    const int linePx = fontMetrics().height();
    painter.save();
    painter.setClipRect(plotArea().adjusted(0, -linePx, 0, 0));
    painter.setPen(QPen(palette().color(QPalette::Text), 1.5));

    QMap<double, QStringList> ceilingLabels;
    QMap<double, QString> slopeLabels;
    for (const Limit& limit : m_limits) {
        const double bend = limit.slope == 0 ? left : limit.ceiling == 0 ? right : limit.ceiling / limit.slope;
        if (limit.slope > 0) {
            painter.drawLine(toPixels({left, left * limit.slope}), toPixels({bend, bend * limit.slope}));
            slopeLabels[limit.slope] = limit.slopeLabel;
        }
        if (limit.ceiling > 0) {
            painter.drawLine(toPixels({bend, limit.ceiling}), toPixels({right, limit.ceiling}));
            ceilingLabels[limit.ceiling] += limit.ceilingLabel;
        }
    }
    for (auto entry = ceilingLabels.begin(); entry != ceilingLabels.end(); ++entry) {
        const QString label = entry.value().join(", ");
        painter.drawText(toPixels({right, entry.key()}) - QPointF(fontMetrics().horizontalAdvance(label) + 4, 4),
                         label);
    }
    for (auto entry = slopeLabels.begin(); entry != slopeLabels.end(); ++entry) {
        const double start = std::max(left, bottom / entry.key());
        const QLineF line(toPixels({start, start * entry.key()}), toPixels({right, right * entry.key()}));
        const QTransform upright = painter.transform();
        painter.translate(line.p1());
        painter.rotate(-line.angle());
        painter.drawText(QPointF(2 * linePx, -5), entry.value());
        painter.setTransform(upright);
    }
    painter.restore();
}

void ScatterPlot::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    frame().paintAxes(painter, m_x.label, m_y.label);
    painter.setRenderHint(QPainter::Antialiasing);
    paintCaptions(painter);
    painter.setPen(colors::mutedText());
    painter.setOpacity(0.85);
    for (const Dot& dot : m_dots) {
        painter.setBrush(colorOf(dot.series));
        painter.drawEllipse(toPixels(dot.at), radiusPxOf(dot), radiusPxOf(dot));
    }
    painter.setOpacity(1);
    paintLimits(painter);
    if (m_current >= 0) {
        const double radiusPx = radiusPxOf(m_dots[static_cast<std::size_t>(m_current)]) + 3;
        painter.setBrush(Qt::NoBrush);
        painter.setPen(QPen(colors::accent(), 2.5));
        painter.drawEllipse(centreOf(m_current), radiusPx, radiusPx);
    }
}

bool ScatterPlot::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const int dot = dotAt(help->pos());
    QToolTip::showText(help->globalPos(),
                       dot < 0 ? QString() : tooltipFor(m_dots[static_cast<std::size_t>(dot)].tooltip), this);
    return true;
}

void ScatterPlot::mousePressEvent(QMouseEvent* event)
{
    if (const int dot = dotAt(event->position()); dot >= 0) {
        setCurrent(dot);
        Q_EMIT picked(dot);
    }
}

void ScatterPlot::keyPressEvent(QKeyEvent* event)
{
    const bool goesOn = event->key() == Qt::Key_Right || event->key() == Qt::Key_Down;
    const bool goesBack = event->key() == Qt::Key_Left || event->key() == Qt::Key_Up;
    if (m_dots.empty() || !(goesOn || goesBack))
        return QWidget::keyPressEvent(event);
    setCurrent(std::clamp(m_current + (goesOn ? 1 : -1), 0, static_cast<int>(m_dots.size()) - 1));
    Q_EMIT picked(m_current);
}

} // namespace opscope
