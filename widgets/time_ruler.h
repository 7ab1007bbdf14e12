#pragma once

#include "profile/intervals.h"
#include "timeline/time_scale.h"

#include <QWidget>

#include <optional>

namespace opscope {

/// Labels the time axis. Dragging on it measures a range.
class TimeRuler : public QWidget {
    Q_OBJECT

public:
    explicit TimeRuler(QWidget* parent = nullptr);

    /// Sets the time axis, which starts `gutterPx` from the left edge.
    void setAxis(const TimeScale& scale, std::int64_t ticksPerMicro, int gutterPx);
    /// Sets the words that stand before the axis.
    void setTitle(const QString& title);
    void setRange(std::optional<Interval> range);

Q_SIGNALS:
    void rangeDragged(std::optional<opscope::Interval> range);
    /// The user has released the mouse on the ruler. `range` is none after a click without a drag.
    void rangeChosen(std::optional<opscope::Interval> range);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    std::optional<Interval> draggedTo(double xPx) const;

    QString m_title;
    TimeScale m_scale;
    std::int64_t m_ticksPerMicro = 1;
    int m_gutterPx = 0;
    double m_pressPx = 0;
    std::optional<Interval> m_range;
};

} // namespace opscope
