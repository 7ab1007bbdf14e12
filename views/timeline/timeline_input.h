#pragma once

#include "timeline/navigation.h"
#include "views/timeline/lane_editor.h"
#include "views/workspace.h"

#include <QPoint>

class QContextMenuEvent;
class QKeyEvent;
class QMouseEvent;
class QWheelEvent;

namespace opscope {

class TimelineView;

/// Turns the mouse and the keys on a timeline into changes of the workspace's zoom and selection.
class TimelineInput : public QObject {
    Q_OBJECT

public:
    TimelineInput(Workspace& workspace, TimelineView& view);

    /// Zooms to the interval, with room on either side.
    void zoomTo(Ticks from, Ticks to);
    /// Moves `time` to the middle of the view and keeps the zoom.
    void centreOn(Ticks time);
    /// Selects the slice, and moves the view only if the slice is out of sight.
    void goTo(SliceId slice);

Q_SIGNALS:
    void zoomToSelectionRequested();
    void criticalPathToggled();
    void findNextRequested(opscope::Direction direction);
    /// The user has asked for a mark. An interval without length marks a moment.
    void markRequested(opscope::Interval time);
    /// The user has finished dragging the view's area.
    void areaDragged();
    void stepAlongPathRequested(opscope::Direction direction);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void setScale(const TimeScale& scale);
    void zoomAt(double viewportXPx, double factor);
    void wheel(const QWheelEvent& event);
    void mouse(const QMouseEvent& event);
    void press(const QMouseEvent& event);
    void drag(QPoint position);
    void dragAreaTo(QPoint position);
    void click(QPoint position);
    void contextMenu(const QContextMenuEvent& request);
    /// Returns the pointer's position in the viewport, or none if it is not over the lanes.
    std::optional<QPoint> pointer() const;
    void toggleDevice();
    void showLaneMenu();
    void mark();
    bool key(const QKeyEvent& event);
    /// Returns the slice that a key leads to from the selected one.
    SliceId neighbourFor(int key) const;
    QString tooltipAt(QPoint position) const;

    Workspace& m_workspace;
    TimelineView& m_view;
    enum class Gesture : std::uint8_t { None, Pan, Area, Lane };
    LaneEditor m_lanes;
    Gesture m_gesture = Gesture::None;
    /// The time and the scroll position of the press fix where an area begins, so that it stays put while the view is
    /// scrolled or zoomed.
    Ticks m_pressTime = 0;
    int m_pressScrollPx = 0;
    QPoint m_pressPosition;
    QPoint m_lastPosition;
    bool m_dragged = false;
};

} // namespace opscope
