#include "widgets/overview_strip.h"

#include "widgets/theme.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace opscope {

OverviewStrip::OverviewStrip(QWidget* parent) : QWidget(parent)
{
    setFixedHeight(fontMetrics().height() + 10);
    setCursor(Qt::PointingHandCursor);
    setAccessibleName(tr("Overview of the recording"));
    setToolTip(tr("The whole recording. The bars show how much of the time an accelerator is busy. Click to go to a "
                  "step or a time."));
}

void OverviewStrip::setTimeline(std::shared_ptr<const Timeline> timeline)
{
    m_timeline = std::move(timeline);
    m_steps.clear();
    m_shownStep = {};
    m_segments.clear();
    if (!m_timeline)
        return update();
    const Profile& profile = m_timeline->profile();
    const StepId shownStep = m_timeline->step;
    m_steps = profile.steps;

    m_shownStep = shownStep;
    // While one step is shown, the pauses between steps are left out: they can be far longer than the steps.
    Intervals shown{{0, shownStep ? 0 : profile.end}};
    for (const Step& step : m_steps)
        shown.push_back(step.window);
    m_length = 0;
    for (const Interval& interval : unionOf(shown)) {
        m_segments.push_back({interval, m_length});
        m_length += static_cast<double>(interval.length());
    }
    update();
}

void OverviewStrip::setVisibleRange(Interval range)
{
    m_visible = range;
    update();
}

double OverviewStrip::xOf(Ticks time) const
{
    const auto after = std::partition_point(m_segments.begin(), m_segments.end(),
                                            [&](const Segment& s) { return s.time.start <= time; });
    if (after == m_segments.begin())
        return 0;
    const Segment& segment = *(after - 1);
    return (segment.before + static_cast<double>(std::min(time, segment.time.end) - segment.time.start)) / m_length *
           width();
}

Ticks OverviewStrip::timeAt(double xPx) const
{
    const double along = std::clamp(xPx / width(), 0.0, 1.0) * m_length;
    const auto after =
        std::partition_point(m_segments.begin(), m_segments.end(), [&](const Segment& s) { return s.before <= along; });
    return after == m_segments.begin() ? 0 : (after - 1)->time.start + static_cast<Ticks>(along - (after - 1)->before);
}

QRectF OverviewStrip::boxOf(StepId step) const
{
    return {QPointF(xOf(m_steps[step].window.start), 3), QPointF(xOf(m_steps[step].window.end), height() - 3)};
}

void OverviewStrip::paintSteps(QPainter& painter) const
{
    // If there are more steps than pixels, only evenly spaced ones are drawn.
    const std::size_t stride = 1 + m_steps.size() / static_cast<std::size_t>(std::max(width(), 1));
    const auto fill = [&](StepId step, const QColor& color) {
        const QRectF box = boxOf(step);
        painter.fillRect(QRectF(box.topLeft(), QSizeF(std::max(1.0, box.width() - 1), box.height())), color);
    };
    for (std::size_t position = 0; position < m_steps.size(); position += stride)
        fill(StepId(position), colors::tinted(colors::neutralFill(), 0.6));
    if (m_shownStep)
        fill(m_shownStep, colors::tinted(colors::accent(), 0.2));
    paintActivity(painter);
    for (std::size_t position = 0; position < m_steps.size(); position += stride) {
        const QRectF box = boxOf(StepId(position));
        if (const QString label = tr("Step %1").arg(m_steps[StepId(position)].number);
            box.width() > 30 && fontMetrics().horizontalAdvance(label) + 6 < box.width())
            painter.drawText(box, Qt::AlignCenter, label);
    }
}

void OverviewStrip::paintActivity(QPainter& painter) const
{
    constexpr int kMarginPx = 3;
    if (!m_timeline || m_timeline->deviceActivity.length() == 0)
        return;
    const QColor color = colors::quiet(Hue::GpuCompute);
    const auto ticksPerPx = static_cast<Ticks>(m_length / width()) + 1;
    for (int x = 0; x < width(); ++x) {
        const Ticks start = timeAt(x);
        const double share =
            static_cast<double>(m_timeline->deviceActivity.covered(Interval{start, start + ticksPerPx})) /
            static_cast<double>(ticksPerPx);
        const int barPx = static_cast<int>(std::ceil(share * (height() - 2 * kMarginPx)));
        painter.fillRect(x, height() - kMarginPx - barPx, 1, barPx, color);
    }
}

void OverviewStrip::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect().adjusted(0, 3, 0, -3), colors::tinted(colors::neutralFill(), 0.35));
    paintSteps(painter);
    painter.setPen(QPen(colors::accent(), 2));
    const double leftPx = std::max(1.0, xOf(m_visible.start));
    painter.drawRect(
        QRectF(leftPx, 1, std::max(1.0, std::min(width() - 1.0, xOf(m_visible.end)) - leftPx), height() - 2));
}

void OverviewStrip::mousePressEvent(QMouseEvent* event)
{
    const bool isOutsideShownStep = m_shownStep && !boxOf(m_shownStep).contains(event->position());
    if (isOutsideShownStep) {
        for (const StepId step : m_steps.ids()) {
            if (boxOf(step).contains(event->position())) {
                Q_EMIT stepChosen(step);
                return;
            }
        }
    }
    mouseMoveEvent(event);
}

void OverviewStrip::mouseMoveEvent(QMouseEvent* event)
{
    Q_EMIT timeChosen(timeAt(event->position().x()));
}

} // namespace opscope
