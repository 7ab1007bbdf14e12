#pragma once

#include "timeline/timeline.h"
#include <QWidget>

namespace opscope {

/// Shows the whole recording in one strip: its steps, how busy the accelerators are, and the part that is in view.
class OverviewStrip : public QWidget {
    Q_OBJECT

public:
    explicit OverviewStrip(QWidget* parent = nullptr);

    /// Shows the recording of `timeline`. Null empties the strip.
    void setTimeline(std::shared_ptr<const Timeline> timeline);
    void setVisibleRange(Interval range);
    QRectF boxOf(StepId step) const;

Q_SIGNALS:
    void stepChosen(opscope::StepId step);
    void timeChosen(opscope::Ticks time);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    /// Holds one of the intervals that the strip shows end to end. `before` is the total length of the earlier ones, in
    /// ticks.
    struct Segment {
        Interval time;
        double before = 0;
    };

    double xOf(Ticks time) const;
    Ticks timeAt(double xPx) const;
    void paintSteps(QPainter& painter) const;
    void paintActivity(QPainter& painter) const;

    std::shared_ptr<const Timeline> m_timeline;
    Column<StepId, Step> m_steps;
    std::vector<Segment> m_segments;
    double m_length = 1;
    StepId m_shownStep;
    Interval m_visible;
};

} // namespace opscope
