#pragma once

#include "timeline/time_scale.h"

#include <QWidget>

#include <optional>

namespace opscope {

struct TickRange {
    Ticks from = 0;
    Ticks to = 0;
};

/// Labels the time axis. Dragging on it measures a range.
class TimeRuler : public QWidget {
    Q_OBJECT

public:
    explicit TimeRuler(QWidget* parent = nullptr);

    /// The axis starts `gutterPx` from the left edge.
    void setAxis(const TimeScale& scale, std::int64_t ticksPerMicro, int gutterPx);
    void setRange(std::optional<TickRange> range);

Q_SIGNALS:
    void rangeDragged(std::optional<opscope::TickRange> range);
    /// A click without a drag gives none.
    void rangeChosen(std::optional<opscope::TickRange> range);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    std::optional<TickRange> draggedTo(double xPx) const;

    TimeScale m_scale;
    std::int64_t m_ticksPerMicro = 1;
    int m_gutterPx = 0;
    double m_pressPx = 0;
    std::optional<TickRange> m_range;
};

} // namespace opscope
