#pragma once

#include "profile/intervals.h"

#include <QWidget>

namespace opscope {

/// The whole recording in one strip: its steps, and the part that is in view.
class OverviewStrip : public QWidget {
    Q_OBJECT

public:
    explicit OverviewStrip(QWidget* parent = nullptr);

    /// `shownStep` is none if all are shown.
    void setRecording(const Profile& profile, StepId shownStep);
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
    /// The stretches of time that the strip shows end to end.
    struct Stretch {
        Interval time;
        double before = 0;
    };

    double xOf(Ticks time) const;
    Ticks timeAt(double xPx) const;

    Column<StepId, Step> m_steps;
    std::vector<Stretch> m_stretches;
    double m_length = 1;
    StepId m_shownStep;
    Interval m_visible;
};

} // namespace opscope
