#include "widgets/scatter_plot.h"

#include "widgets/metrics.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace opscope {

ScatterPlot::ScatterPlot(Caption x, Caption y, QWidget* parent)
    : ZoomableChart(Qt::Horizontal | Qt::Vertical, parent), m_x(std::move(x)), m_y(std::move(y))
{
}

void ScatterPlot::setContent(std::vector<Dot> dots, std::vector<Limit> limits)
{
    m_dots = std::move(dots);
    m_limits = std::move(limits);
    m_current = -1;
    m_hues.clear();
    showAll();

    std::vector<double> xs;
    std::vector<double> ys;
    for (const Dot& dot : m_dots) {
        xs.push_back(dot.at.x());
        ys.push_back(dot.at.y());
        m_hues.insert(dot.hue);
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

QRectF ScatterPlot::boxOf(const Dot& dot) const
{
    const QPointF half(radiusPxOf(dot), radiusPxOf(dot));
    return {toPixels(dot.at) - half, toPixels(dot.at) + half};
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
    painter.drawText(QRectF(kSnugPx, 4, area.width(), linePx), Qt::AlignLeft, m_y.title);

    std::vector<LegendEntry> legend;
    for (const Hue hue : m_hues.size() > 1 ? m_hues : std::set<Hue>())
        legend.push_back({toQt(entryOf(hue).name), colors::of(hue), LegendEntry::Shape::Dot});
    const double leftPx = std::max(area.left(), 6.0 + fontMetrics().horizontalAdvance(m_y.title)) + linePx;
    paintLegend(painter, legend, QRectF(leftPx, 4, width() - leftPx, linePx));
}

void ScatterPlot::paintLimits(QPainter& painter) const
{
    const double left = frame().x.least;
    const double right = frame().x.most;
    const double bottom = frame().y.least;
    const int linePx = fontMetrics().height();
    painter.save();
    painter.setPen(QPen(palette().color(QPalette::Text), 1.5));

    QMap<double, QStringList> ceilingLabels;
    QMap<double, QString> slopeLabels;
    for (const Limit& limit : m_limits) {
        const double ridge = limit.ceiling == 0 ? right : limit.ceiling / limit.slope;
        const double bend = limit.slope == 0 ? left : std::clamp(ridge, left, right);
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

void ScatterPlot::paintLabels(QPainter& painter) const
{
    constexpr std::size_t kMostLabels = 12;
    constexpr std::size_t kMostTried = 200;
    const QRectF area = plotArea();
    std::vector<const Dot*> visible;
    std::vector<QRectF> taken;
    for (const Dot& dot : m_dots) {
        if (visible.size() < kMostTried && area.contains(toPixels(dot.at))) {
            visible.push_back(&dot);
            taken.push_back(boxOf(dot));
        }
    }
    painter.setPen(colors::text());
    for (const Dot* dot : std::span(visible).first(std::min(visible.size(), kMostLabels))) {
        const QString label = fontMetrics().elidedText(dot->label, Qt::ElideRight, 16 * fontMetrics().height());
        const QRectF around = boxOf(*dot).adjusted(-kTightPx, -1, kTightPx, 1);
        const QSizeF size(fontMetrics().horizontalAdvance(label) + 2, fontMetrics().height());
        const QPointF centred = around.center() - QPointF(size.width(), size.height()) / 2;
        // The label goes to the right, the left, below or above, wherever it first covers nothing.
        for (const QPointF corner : {QPointF(around.right(), centred.y()),
                                     {around.left() - size.width(), centred.y()},
                                     {centred.x(), around.bottom()},
                                     {centred.x(), around.top() - size.height()}}) {
            const QRectF box(corner, size);
            if (!area.contains(box) ||
                std::ranges::any_of(taken, [&](const QRectF& other) { return other.intersects(box); }))
                continue;
            painter.fillRect(box, colors::background());
            painter.drawText(box, Qt::AlignCenter, label);
            taken.push_back(box);
            break;
        }
    }
}

void ScatterPlot::paintChart(QPainter& painter)
{
    frame().paintAxes(painter, m_x.label, m_y.label);
    painter.setRenderHint(QPainter::Antialiasing);
    paintCaptions(painter);
    painter.setClipRect(plotArea().adjusted(0, -fontMetrics().height() * 0.6, 0, 0));
    paintLimits(painter);
    painter.setPen(colors::background());
    for (const Dot& dot : m_dots) {
        painter.setBrush(colors::of(dot.hue));
        if (boxOf(dot).intersects(plotArea()))
            painter.drawEllipse(boxOf(dot));
    }
    paintLabels(painter);
    if (m_current >= 0) {
        const double radiusPx = radiusPxOf(m_dots[static_cast<std::size_t>(m_current)]) + 3;
        painter.setBrush(Qt::NoBrush);
        painter.setPen(QPen(colors::accent(), 2.5));
        painter.drawEllipse(centreOf(m_current), radiusPx, radiusPx);
    }
}

QString ScatterPlot::describeAt(QPointF position) const
{
    const int dot = dotAt(position);
    return dot < 0 ? QString() : m_dots[static_cast<std::size_t>(dot)].tooltip;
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
