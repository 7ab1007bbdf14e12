#include "views/timeline/timeline_input.h"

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
    : QObject(&view), m_workspace(workspace), m_view(view), m_lanes(view)
{
    view.viewport()->setMouseTracking(true);
    view.installEventFilter(this);
    view.viewport()->installEventFilter(this);
}

void TimelineInput::setScale(const TimeScale& scale)
{
    const Timeline& timeline = *m_view.timeline();
    const double widthPx = m_view.canvas().plotPx();
    const TimeScale kept = scale.keptWithin(timeline.start, timeline.end, widthPx);
    const bool showsAll = kept == TimeScale::showing(timeline.start, timeline.end, widthPx);
    m_workspace.setZoom(showsAll ? TimeScale::everything() : kept);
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
    if (m_view.timeline() != nullptr)
        setScale(TimeScale{time, 0, canvas.scale.ticksPerPx}.pannedBy(-canvas.plotPx() / 2));
}

void TimelineInput::goTo(SliceId slice)
{
    const Timeline& timeline = *m_view.timeline();
    const Canvas& canvas = m_view.canvas();
    const Slices& slices = timeline.profile().slices;
    m_workspace.select(Selection::ofSlice(timeline.profile(), slice));
    if (canvas.scale.xOf(slices.end(slice)) < 0 || canvas.scale.xOf(slices.start[slice]) > canvas.plotPx())
        setScale(TimeScale{slices.start[slice], 0, canvas.scale.ticksPerPx}.pannedBy(-canvas.plotPx() / 3));
    if (timeline.rowOf[slice])
        m_view.scrollToRow(timeline.rowOf[slice]);
}

void TimelineInput::wheel(const QWheelEvent& event)
{
    constexpr double kZoomPerNotch = 1.3;
    constexpr double kRowsPerNotch = 3;
    constexpr double kPanPerNotchPx = 80;
    m_view.setFocus();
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
    if (m_view.toggleHeadingAt(position))
        return;
    const Band* band = m_view.bandAt(position.y());
    const Track* track = band != nullptr && band->track ? &m_view.timeline()->tracks[band->track] : nullptr;
    if (track != nullptr && track->counter) {
        // A counter's label says what the peak is, so a click on the label selects the peak.
        const Ticks time = position.x() < canvas.gutterPx ? track->plot->peak().time
                                                          : canvas.scale.timeAt(position.x() - canvas.gutterPx);
        m_workspace.select(Selection::ofCounter(profile, track->counter, std::max<Ticks>(time, 0)));
    } else if (position.x() >= canvas.gutterPx) {
        const SliceId slice = m_view.sliceAt(position);
        m_view.setArea({});
        m_workspace.select(slice ? Selection::ofSlice(profile, slice) : Selection());
    }
}

void TimelineInput::press(const QMouseEvent& event)
{
    const Canvas& canvas = m_view.canvas();
    m_pressPosition = m_lastPosition = event.pos();
    m_pressTime = canvas.scale.timeAt(event.pos().x() - canvas.gutterPx);
    m_pressScrollPx = m_view.verticalScrollBar()->value();
    m_dragged = false;
    if (event.button() == Qt::MiddleButton ||
        (event.button() == Qt::LeftButton && event.modifiers().testFlag(Qt::ShiftModifier))) {
        m_gesture = Gesture::Pan;
    } else if (event.button() != Qt::LeftButton) {
        m_gesture = Gesture::None;
    } else if (event.pos().x() < canvas.gutterPx) {
        m_gesture = Gesture::Lane;
        m_lanes.beginDrag(event.pos());
    } else {
        m_gesture = Gesture::Area;
    }
}

void TimelineInput::dragAreaTo(QPoint position)
{
    const Canvas& canvas = m_view.canvas();
    const Ticks time = canvas.scale.timeAt(std::max(0, position.x() - canvas.gutterPx));
    const int pressYPx = m_pressPosition.y() + m_pressScrollPx - m_view.verticalScrollBar()->value();
    Area area{overlapOf({std::min(time, m_pressTime), std::max(time, m_pressTime)},
                        {m_view.timeline()->start, m_view.timeline()->end})};
    for (const Band& band : canvas.layout.bands) {
        const int coveredPx =
            band.isPinned || canvas.layout.pinnedPx == 0 ? m_view.topOf(band) : canvas.layout.pinnedPx;
        const int topPx = std::max({m_view.topOf(band), coveredPx, std::min(pressYPx, position.y())});
        if (band.track && topPx < m_view.topOf(band) + band.heightPx && topPx <= std::max(pressYPx, position.y()))
            area.tracks.push_back(band.track);
    }
    m_view.setArea(area.tracks.empty() || area.time.length() == 0 ? std::nullopt : std::optional(area));
}

void TimelineInput::drag(QPoint position)
{
    const QPoint moved = position - std::exchange(m_lastPosition, position);
    if (m_gesture == Gesture::Area) {
        dragAreaTo(position);
    } else if (m_gesture == Gesture::Lane) {
        m_lanes.dragTo(position);
    } else if (m_gesture == Gesture::Pan) {
        m_view.viewport()->setCursor(Qt::ClosedHandCursor);
        m_view.verticalScrollBar()->setValue(m_view.verticalScrollBar()->value() - moved.y());
        setScale(m_view.canvas().scale.pannedBy(-moved.x()));
    }
}

void TimelineInput::mouse(const QMouseEvent& event)
{
    constexpr int kDragStartPx = 4;
    if (event.type() == QEvent::MouseButtonPress || event.type() == QEvent::MouseButtonDblClick) {
        press(event);
        // A double click zooms to the slice that its first click selected. The details that opened then may have moved
        // that slice from under the pointer.
        if (event.type() == QEvent::MouseButtonDblClick && m_gesture == Gesture::Area && m_view.selection().slice) {
            m_gesture = Gesture::None;
            Q_EMIT zoomToSelectionRequested();
        }
    } else if (event.type() == QEvent::MouseButtonRelease) {
        m_view.viewport()->unsetCursor();
        const Gesture ended = std::exchange(m_gesture, Gesture::None);
        if (!m_dragged && ended != Gesture::None && event.button() == Qt::LeftButton)
            click(event.pos());
        else if (m_dragged && ended == Gesture::Area)
            Q_EMIT areaDragged();
    } else if (m_gesture == Gesture::None) {
        m_view.viewport()->setCursor(m_lanes.isOnEdge(event.pos()) ? Qt::SplitVCursor : Qt::ArrowCursor);
    } else if (m_dragged || (event.pos() - m_pressPosition).manhattanLength() >= kDragStartPx) {
        m_dragged = true;
        drag(event.pos());
    }
}

std::optional<QPoint> TimelineInput::pointer() const
{
    const QPoint position = m_view.viewport()->mapFromGlobal(QCursor::pos());
    return m_view.viewport()->rect().contains(position) ? std::optional(position) : std::nullopt;
}

/// Collapses or opens the device of the selection, or else the device under the pointer.
void TimelineInput::toggleDevice()
{
    const Timeline& timeline = *m_view.timeline();
    const Selection& selection = m_view.selection();
    const Band* band = m_view.bandAt(pointer().value_or(QPoint(0, -1)).y());
    DeviceId device;
    if (selection.slice)
        device = timeline.profile().lanes[timeline.profile().slices.lane[selection.slice]].device;
    else if (selection.counter)
        device = timeline.profile().counters[selection.counter].device;
    else if (band != nullptr)
        device = band->track ? timeline.tracks[band->track].device : band->device;
    if (device)
        m_view.rearrange([&](Arrangement& lanes) { lanes.toggleDevice(*m_view.timeline(), device); });
}

/// Opens the menu of the selected slice's lane, or else that of the first lane in view.
void TimelineInput::showLaneMenu()
{
    const SliceId slice = m_view.selection().slice;
    const QPoint position(kFoldHandlePx, slice ? qRound(m_view.boxOf(slice).center().y()) : 0);
    m_lanes.showMenu(position, m_view.viewport()->mapToGlobal(position));
}

void TimelineInput::mark()
{
    const Canvas& canvas = m_view.canvas();
    const Slices& slices = m_view.timeline()->profile().slices;
    if (const std::optional<Area>& area = m_view.area())
        return Q_EMIT markRequested(area->time);
    if (const SliceId slice = m_view.selection().slice)
        return Q_EMIT markRequested({slices.start[slice], slices.end(slice)});
    const std::optional<QPoint> position = pointer();
    const Ticks time =
        canvas.scale.timeAt(position ? std::max(0, position->x() - canvas.gutterPx) : canvas.plotPx() / 2);
    Q_EMIT markRequested({time, time});
}

SliceId TimelineInput::neighbourFor(int key) const
{
    const Timeline& timeline = *m_view.timeline();
    const SliceId slice = m_view.selection().slice;
    if (!slice || !timeline.rowOf[slice])
        return m_view.canvas().drawn.empty() ? SliceId() : m_view.canvas().drawn.front().slice;
    const Direction direction =
        key == Qt::Key_Left || key == Qt::Key_Up || key == Qt::Key_BracketLeft ? Direction::Back : Direction::Forward;
    if (key == Qt::Key_Left || key == Qt::Key_Right)
        return besideInRow(timeline, slice, direction);
    if (key == Qt::Key_Up || key == Qt::Key_Down)
        return inNextRow(timeline, slice, m_view.rowBeside(timeline.rowOf[slice], direction), direction);
    return alongArrow(timeline, slice, direction);
}

bool TimelineInput::key(const QKeyEvent& event)
{
    constexpr double kZoomPerKey = 1.5;
    constexpr double kPansPerScreen = 8;
    const Canvas& canvas = m_view.canvas();
    const std::optional<QPoint> cursor = pointer();
    const double anchorPx = cursor ? cursor->x() : canvas.gutterPx + canvas.plotPx() / 2;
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
        if (const std::optional<Area>& area = m_view.area())
            zoomTo(area->time.start, area->time.end);
        else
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
        m_workspace.setZoom(event.key() == Qt::Key_0 ? std::optional(TimeScale::everything()) : std::nullopt);
        return true;
    case Qt::Key_L:
        showLaneMenu();
        return true;
    case Qt::Key_C:
        toggleDevice();
        return true;
    case Qt::Key_M:
        mark();
        return true;
    case Qt::Key_Escape:
        m_view.setArea({});
        m_workspace.select({});
        return true;
    case Qt::Key_Return:
    case Qt::Key_Enter:
        Q_EMIT findNextRequested(event.modifiers().testFlag(Qt::ShiftModifier) ? Direction::Back : Direction::Forward);
        return true;
    case Qt::Key_Left:
    case Qt::Key_Right:
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_BracketLeft:
    case Qt::Key_BracketRight:
        if (const SliceId slice = neighbourFor(event.key()))
            goTo(slice);
        return true;
    default:
        return false;
    }
}

QString TimelineInput::tooltipAt(QPoint position) const
{
    const Profile& profile = m_view.timeline()->profile();
    const Canvas& canvas = m_view.canvas();
    if (QString event = m_view.describeEventAt(position); !event.isEmpty())
        return event;
    const Band* band = m_view.bandAt(position.y());
    if (band == nullptr || !band->track)
        return {};
    const Track& track = m_view.timeline()->tracks[band->track];
    if (position.x() < canvas.gutterPx)
        return tooltipFor(shown(profile.strings[profile.devices[track.device].title]) + "\n" + shown(track.name) +
                          (track.counter ? tr("\nClick to go to the peak") : QString()) +
                          tr("\nDrag to move it, or its edge to resize it. Right-click to pin or hide it"));
    if (!track.counter)
        return {};
    const std::optional<Sample> sample = track.plot->at(canvas.scale.timeAt(position.x() - canvas.gutterPx));
    if (!sample)
        return {};
    return tooltipFor(shown(track.name) + ": " + toQt(profile.counters[track.counter].describe(sample->value)));
}

void TimelineInput::contextMenu(const QContextMenuEvent& request)
{
    const bool byMouse = request.reason() == QContextMenuEvent::Mouse;
    const SliceId slice = byMouse ? m_view.sliceAt(request.pos()) : m_view.selection().slice;
    if (!slice)
        return m_lanes.showMenu(request.pos(), request.globalPos());
    m_workspace.select(Selection::ofSlice(m_view.timeline()->profile(), slice));
    showSelectionMenu(m_workspace, &m_view, request.globalPos());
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
        contextMenu(*static_cast<QContextMenuEvent*>(event));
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
