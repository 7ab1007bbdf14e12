#include "views/timeline/timeline_input.h"

#include "base/units.h"
#include "timeline/navigation.h"
#include "views/selection_menu.h"
#include "views/timeline/timeline_view.h"
#include "widgets/qt_text.h"

#include <QKeyEvent>
#include <QScrollBar>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace opscope {

TimelineInput::TimelineInput(Workspace& workspace, TimelineView& view)
    : QObject(&view), m_workspace(workspace), m_view(view)
{
    view.installEventFilter(this);
    view.viewport()->installEventFilter(this);
}

void TimelineInput::setScale(const TimeScale& scale)
{
    const Timeline& timeline = *m_view.timeline();
    const double widthPx = m_view.canvas().plotPx();
    const TimeScale kept = scale.keptWithin(timeline.start, timeline.end, widthPx);
    // Having no zoom means showing everything, which then follows the window's width.
    if (kept == TimeScale::showing(timeline.start, timeline.end, widthPx))
        m_workspace.setZoom(std::nullopt);
    else
        m_workspace.setZoom(kept);
}

void TimelineInput::zoomAt(double viewportXPx, double factor)
{
    setScale(m_view.canvas().scale.zoomedAt(std::max(0.0, viewportXPx - m_view.canvas().gutterPx), factor));
}

void TimelineInput::zoomTo(Ticks from, Ticks to)
{
    const Ticks room = std::max<Ticks>((to - from) / 2, 2);
    setScale(TimeScale::showing(from - room, to + room, m_view.canvas().plotPx()));
}

void TimelineInput::centreOn(Ticks time)
{
    const Canvas& canvas = m_view.canvas();
    if (m_workspace.zoom())
        m_workspace.setZoom(TimeScale{time, 0, canvas.scale.ticksPerPx}.pannedBy(-canvas.plotPx() / 2));
}

void TimelineInput::goTo(RunId run)
{
    const Timeline& timeline = *m_view.timeline();
    const Canvas& canvas = m_view.canvas();
    const Runs& runs = timeline.profile().runs;
    m_workspace.select(Selection::ofRun(timeline.profile(), run));
    if (canvas.scale.xOf(runs.end(run)) < 0 || canvas.scale.xOf(runs.start[run]) > canvas.plotPx())
        setScale(TimeScale{runs.start[run], 0, canvas.scale.ticksPerPx}.pannedBy(-canvas.plotPx() / 3));
    if (timeline.rowOf[run])
        m_view.scrollToRow(timeline.rowOf[run]);
}

void TimelineInput::wheel(const QWheelEvent& event)
{
    constexpr double kZoomPerNotch = 1.3;
    constexpr double kRowsPerNotch = 3;
    constexpr double kPanPerNotchPx = 80;
    const QPointF notches = QPointF(event.angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
    if (event.modifiers().testFlag(Qt::ShiftModifier) || event.position().x() < m_view.canvas().gutterPx)
        m_view.verticalScrollBar()->setValue(
            m_view.verticalScrollBar()->value() -
            qRound((notches.y() + notches.x()) * kRowsPerNotch * m_view.canvas().rowPx));
    else if (std::abs(notches.x()) > std::abs(notches.y()))
        setScale(m_view.canvas().scale.pannedBy(-kPanPerNotchPx * notches.x()));
    else
        zoomAt(event.position().x(), std::pow(kZoomPerNotch, notches.y()));
}

void TimelineInput::click(QPoint position)
{
    const Profile& profile = m_view.timeline()->profile();
    const Canvas& canvas = m_view.canvas();
    const auto* track = dynamic_cast<const TrackItem*>(m_view.itemAt(position));
    if (const auto* title = dynamic_cast<const DeviceItem*>(m_view.itemAt(position))) {
        m_view.toggleDevice(title->device());
    } else if (const auto* rank = dynamic_cast<const RankItem*>(m_view.itemAt(position))) {
        m_view.toggleRank(rank->rank());
    } else if (track != nullptr && track->track().counter) {
        // The label says what the peak is, and a click on it goes there.
        const Ticks time = position.x() < canvas.gutterPx ? track->track().plot->peak().time
                                                          : canvas.scale.timeAt(position.x() - canvas.gutterPx);
        m_workspace.select(Selection::ofCounter(profile, track->track().counter, std::max<Ticks>(time, 0)));
    } else {
        const RunId run = m_view.runAt(position);
        m_workspace.select(run ? Selection::ofRun(profile, run) : Selection());
    }
}

void TimelineInput::mouse(const QMouseEvent& event)
{
    constexpr int kDragStartPx = 4;
    const QPoint moved = event.pos() - m_lastPosition;
    if (event.type() == QEvent::MouseButtonPress || event.type() == QEvent::MouseButtonDblClick) {
        m_lastPosition = event.pos();
        m_dragged = false;
        if (event.type() == QEvent::MouseButtonDblClick && m_view.runAt(event.pos())) {
            m_dragged = true;
            Q_EMIT zoomToSelectionRequested();
        }
    } else if (event.type() == QEvent::MouseButtonRelease) {
        m_view.viewport()->unsetCursor();
        if (!m_dragged && event.button() == Qt::LeftButton)
            click(event.pos());
    } else if (event.buttons().testAnyFlags(Qt::LeftButton | Qt::MiddleButton) &&
               (m_dragged || moved.manhattanLength() >= kDragStartPx)) {
        m_dragged = true;
        m_lastPosition = event.pos();
        m_view.viewport()->setCursor(Qt::ClosedHandCursor);
        m_view.verticalScrollBar()->setValue(m_view.verticalScrollBar()->value() - moved.y());
        setScale(m_view.canvas().scale.pannedBy(-moved.x()));
    }
}

RunId TimelineInput::neighbourFor(int key) const
{
    const Timeline& timeline = *m_view.timeline();
    const RunId run = m_view.selection().run;
    if (!run || !timeline.rowOf[run])
        return m_view.canvas().drawn.empty() ? RunId() : m_view.canvas().drawn.front().run;
    const Direction direction =
        key == Qt::Key_Left || key == Qt::Key_Up || key == Qt::Key_BracketLeft ? Direction::Back : Direction::Forward;
    if (key == Qt::Key_Left || key == Qt::Key_Right)
        return besideInRow(timeline, run, direction);
    if (key == Qt::Key_Up || key == Qt::Key_Down)
        return inNextRow(timeline, run, direction);
    return alongArrow(timeline, run, direction);
}

bool TimelineInput::key(const QKeyEvent& event)
{
    constexpr double kZoomPerKey = 1.5;
    constexpr double kPansPerScreen = 8;
    const Canvas& canvas = m_view.canvas();
    const QPoint cursor = m_view.viewport()->mapFromGlobal(QCursor::pos());
    const double anchorPx =
        m_view.viewport()->rect().contains(cursor) ? cursor.x() : canvas.gutterPx + canvas.plotPx() / 2;
    if (event.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier))
        return false;
    switch (event.key()) {
    case Qt::Key_W:
    case Qt::Key_Plus:
    case Qt::Key_Equal:
        zoomAt(anchorPx, kZoomPerKey);
        return true;
    case Qt::Key_S:
    case Qt::Key_Minus:
        zoomAt(anchorPx, 1 / kZoomPerKey);
        return true;
    case Qt::Key_A:
        setScale(canvas.scale.pannedBy(-canvas.plotPx() / kPansPerScreen));
        return true;
    case Qt::Key_D:
        setScale(canvas.scale.pannedBy(canvas.plotPx() / kPansPerScreen));
        return true;
    case Qt::Key_F:
        Q_EMIT zoomToSelectionRequested();
        return true;
    case Qt::Key_P:
        Q_EMIT criticalPathToggled();
        return true;
    case Qt::Key_Comma:
    case Qt::Key_Period:
        Q_EMIT stepAlongPathRequested(event.key() == Qt::Key_Comma ? Direction::Back : Direction::Forward);
        return true;
    case Qt::Key_0:
    case Qt::Key_Home:
        m_workspace.setZoom({});
        return true;
    case Qt::Key_C:
        if (const RunId run = m_view.selection().run; run && canvas.timeline->rowOf[run])
            m_view.toggleDevice(canvas.timeline->tracks[canvas.timeline->trackOf[canvas.timeline->rowOf[run]]].device);
        return true;
    case Qt::Key_Left:
    case Qt::Key_Right:
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_BracketLeft:
    case Qt::Key_BracketRight:
        if (const RunId run = neighbourFor(event.key()))
            goTo(run);
        return true;
    default:
        return false;
    }
}

QString TimelineInput::tooltipAt(QPoint position) const
{
    const Profile& profile = m_view.timeline()->profile();
    const Canvas& canvas = m_view.canvas();
    const auto time = [&](Ticks ticks) { return toQt(units::exactTime(ticks, profile.ticksPerMicro)); };
    if (const RunId run = m_view.runAt(position)) {
        const OpId op = profile.runs.op[run];
        const std::string_view type = op ? profile.strings[profile.ops[op].type] : "";
        return QString("<qt><b>%1</b><br>%2%3")
            .arg(html(profile.name(run), 240),
                 type.empty() || type == profile.name(run) ? QString() : html(type, 80) + "<br>",
                 tr("%1, from %2").arg(time(profile.runs.duration[run]), time(profile.runs.start[run])));
    }
    const auto* item = dynamic_cast<const TrackItem*>(m_view.itemAt(position));
    if (item == nullptr)
        return {};
    const Track& track = item->track();
    if (position.x() < canvas.gutterPx)
        return tooltipFor(shown(track.name) + (track.counter ? tr("\nClick to go to the peak") : QString()));
    if (!track.counter)
        return {};
    const std::optional<Sample> sample = track.plot->at(canvas.scale.timeAt(position.x() - canvas.gutterPx));
    if (!sample)
        return {};
    return tooltipFor(shown(track.name) + ": " + toQt(profile.counters[track.counter].describe(sample->value)));
}

bool TimelineInput::eventFilter(QObject* watched, QEvent* event)
{
    const QEvent::Type type = event->type();
    const bool isMouse = type == QEvent::MouseButtonPress || type == QEvent::MouseButtonRelease ||
                         type == QEvent::MouseButtonDblClick || type == QEvent::MouseMove;
    const bool isOurs = isMouse || type == QEvent::Wheel || type == QEvent::ToolTip || type == QEvent::KeyPress ||
                        type == QEvent::ContextMenu;
    if (!isOurs || m_view.timeline() == nullptr)
        return false;
    if (type == QEvent::KeyPress)
        return key(*static_cast<QKeyEvent*>(event));
    if (type == QEvent::ContextMenu) {
        const auto* request = static_cast<QContextMenuEvent*>(event);
        const bool byMouse = request->reason() == QContextMenuEvent::Mouse;
        const RunId run = byMouse ? m_view.runAt(request->pos()) : m_view.selection().run;
        if (run) {
            m_workspace.select(Selection::ofRun(m_view.timeline()->profile(), run));
            showSelectionMenu(m_workspace, &m_view, request->globalPos());
        }
        return true;
    }
    if (watched != m_view.viewport())
        return false;
    if (isMouse)
        mouse(*static_cast<QMouseEvent*>(event));
    else if (type == QEvent::Wheel)
        wheel(*static_cast<QWheelEvent*>(event));
    else
        QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(),
                           tooltipAt(static_cast<QHelpEvent*>(event)->pos()), &m_view);
    return true;
}

} // namespace opscope
