#pragma once

#include "timeline/navigation.h"
#include "views/workspace.h"

#include <QPoint>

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

    /// With room on either side.
    void zoomTo(Ticks from, Ticks to);
    /// Keeps the zoom. Does nothing while all is in view.
    void centreOn(Ticks time);
    /// Selects the run, and moves no more than it takes to see it.
    void goTo(RunId run);

Q_SIGNALS:
    void zoomToSelectionRequested();
    void criticalPathToggled();
    void stepAlongPathRequested(opscope::Direction direction);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void setScale(const TimeScale& scale);
    void zoomAt(double viewportXPx, double factor);
    void wheel(const QWheelEvent& event);
    void mouse(const QMouseEvent& event);
    void click(QPoint position);
    bool key(const QKeyEvent& event);
    /// The slice that a key leads to from the selected one.
    RunId neighbourFor(int key) const;
    QString tooltipAt(QPoint position) const;

    Workspace& m_workspace;
    TimelineView& m_view;
    QPoint m_lastPosition;
    bool m_dragged = false;
};

} // namespace opscope
