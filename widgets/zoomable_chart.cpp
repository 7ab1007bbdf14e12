#include "widgets/zoomable_chart.h"

#include "widgets/flat_style.h"
#include "widgets/layouts.h"
#include "widgets/metrics.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace opscope {

ZoomableChart::ZoomableChart(Qt::Orientations zoomable, QWidget* parent) : QWidget(parent), m_zoomable(zoomable)
{
    putOnBackground(this);
    setFont(fontOf(TextStyle::Small));
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(fontMetrics().height() * 16, fontMetrics().height() * 7);
    setAccessibleDescription(tr("The wheel, W and S zoom, A and D move, and 0 shows all."));
}

void ZoomableChart::showAll()
{
    setVisiblePart({0, 0, 1, 1});
}

void ZoomableChart::setVisiblePart(QRectF part)
{
    part.moveTo(std::clamp(part.x(), 0.0, 1 - part.width()), std::clamp(part.y(), 0.0, 1 - part.height()));
    if (std::exchange(m_visible, part) == part)
        return;
    update();
    Q_EMIT zoomChanged();
}

PlotFrame ZoomableChart::frameFor(const Axis& x, const Axis& y) const
{
    return {plotArea(), x.part(m_visible.left(), m_visible.right()),
            y.part(1 - m_visible.bottom(), 1 - m_visible.top())};
}

QRectF ZoomableChart::wholeArea() const
{
    const QRectF area = plotArea();
    const QSizeF size(area.width() / m_visible.width(), area.height() / m_visible.height());
    return {area.topLeft() - QPointF(m_visible.x() * size.width(), m_visible.y() * size.height()), size};
}

void ZoomableChart::zoomAt(QPointF position, double factor)
{
    constexpr double kLeastPart = 1e-4;
    const QRectF area = plotArea();
    if (area.isEmpty())
        return;
    const auto zoomed = [&](double part, Qt::Orientation along) {
        return m_zoomable.testFlag(along) ? std::clamp(part / factor, kLeastPart, 1.0) : 1.0;
    };
    const QSizeF size(zoomed(m_visible.width(), Qt::Horizontal), zoomed(m_visible.height(), Qt::Vertical));
    const double across = std::clamp((position.x() - area.left()) / area.width(), 0.0, 1.0);
    const double down = std::clamp((position.y() - area.top()) / area.height(), 0.0, 1.0);
    setVisiblePart({m_visible.topLeft() + QPointF(across * (m_visible.width() - size.width()),
                                                  down * (m_visible.height() - size.height())),
                    size});
}

void ZoomableChart::moveBy(QPointF px)
{
    if (const QRectF whole = wholeArea(); !whole.isEmpty())
        setVisiblePart(m_visible.translated(px.x() / whole.width(), px.y() / whole.height()));
}

bool ZoomableChart::useKey(int key)
{
    constexpr double kZoomPerKey = 1.5;
    const QRectF area = plotArea();
    if (key == Qt::Key_W || key == Qt::Key_Plus || key == Qt::Key_Equal)
        zoomAt(area.center(), kZoomPerKey);
    else if (key == Qt::Key_S || key == Qt::Key_Minus)
        zoomAt(area.center(), 1 / kZoomPerKey);
    else if (key == Qt::Key_A || key == Qt::Key_D)
        moveBy({(key == Qt::Key_A ? -1 : 1) * area.width() / 8, 0});
    else if (key == Qt::Key_PageUp || key == Qt::Key_PageDown)
        moveBy({0, (key == Qt::Key_PageUp ? -1 : 1) * area.height() / 2});
    else if (key == Qt::Key_0 || key == Qt::Key_Home)
        showAll();
    else
        return false;
    return true;
}

bool ZoomableChart::useMouse(const QMouseEvent& event)
{
    if (event.type() == QEvent::MouseButtonPress) {
        const bool grips = event.button() == Qt::MiddleButton || event.modifiers().testFlag(Qt::ShiftModifier);
        m_grip = grips ? std::optional(event.position()) : std::nullopt;
    } else if (m_grip) {
        moveBy(*m_grip - event.position());
        m_grip = event.position();
    }
    return m_grip.has_value();
}

bool ZoomableChart::event(QEvent* event)
{
    constexpr double kZoomPerNotch = 1.3;
    if (event->type() == QEvent::Wheel) {
        const auto* wheel = static_cast<QWheelEvent*>(event);
        const double notches = wheel->angleDelta().y() / double{QWheelEvent::DefaultDeltasPerStep};
        zoomAt(wheel->position(), std::pow(kZoomPerNotch, notches));
        return true;
    }
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const QString text = describeAt(help->pos());
        QToolTip::showText(help->globalPos(), tooltipFor(text.isEmpty() ? accessibleDescription() : text), this);
        return true;
    }
    if (event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseMove)
        return useMouse(*static_cast<QMouseEvent*>(event)) || QWidget::event(event);
    return (event->type() == QEvent::KeyPress && useKey(static_cast<QKeyEvent*>(event)->key())) ||
           QWidget::event(event);
}

void ZoomableChart::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    if (plotArea().isEmpty())
        return;
    painter.save();
    paintChart(painter);
    painter.restore();
    if (m_visible != QRectF(0, 0, 1, 1))
        paintRemark(painter, plotArea(), tr("Zoomed in; press 0 to see all"));
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange))
        paintFocusRing(painter, rect());
}

} // namespace opscope
