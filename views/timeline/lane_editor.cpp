#include "views/timeline/lane_editor.h"

#include "views/timeline/timeline_view.h"
#include "widgets/qt_text.h"

#include <QMenu>

namespace opscope {

bool LaneEditor::isOnEdge(QPoint position) const
{
    constexpr int kEdgePx = 4;
    const Band* band = m_view.bandAt(position.y());
    return band != nullptr && band->track && position.x() < m_view.canvas().gutterPx &&
           position.y() >= m_view.topOf(*band) + band->heightPx - kEdgePx;
}

void LaneEditor::beginDrag(QPoint position)
{
    const Band* band = m_view.bandAt(position.y());
    m_dragged = band != nullptr ? band->track : TrackId();
    m_isResizing = isOnEdge(position);
    m_gripPx = band != nullptr ? band->heightPx - position.y() : 0;
}

void LaneEditor::dragTo(QPoint position)
{
    const Timeline& timeline = *m_view.timeline();
    const Band* own = m_dragged.index < timeline.tracks.size() ? m_view.canvas().layout.bandOf(m_dragged) : nullptr;
    if (own == nullptr)
        return;
    if (m_isResizing)
        return m_view.rearrange(
            [&](Arrangement& lanes) { lanes.resize(timeline.tracks[m_dragged], m_gripPx + position.y()); });

    const Band* target = m_view.bandAt(position.y());
    if (target == nullptr || !target->track || target == own)
        return;
    // The lanes change places only once the pointer would still be on the dragged one, or they would swap to and fro.
    const int intoTargetPx = position.y() - m_view.topOf(*target);
    if (target->topPx < own->topPx ? intoTargetPx < own->heightPx : intoTargetPx >= target->heightPx - own->heightPx)
        m_view.rearrange([&, place = target->track](Arrangement& lanes) { lanes.move(timeline, m_dragged, place); });
}

TrackId LaneEditor::trackBeside(TrackId track, int step) const
{
    const Layout& layout = m_view.canvas().layout;
    const int position = layout.positionOf[track] + step;
    if (position < 0 || position >= std::ssize(layout.bands))
        return {};
    const Band& band = layout.bands[static_cast<std::size_t>(position)];
    return band.isPinned == layout.bandOf(track)->isPinned ? band.track : TrackId();
}

void LaneEditor::showMenu(QPoint position, QPoint globalPosition)
{
    auto* menu = new QMenu(&m_view);
    menu->setObjectName("selectionMenu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    // The menu may outlast the timeline that it was opened on.
    const std::shared_ptr<const Timeline> timeline = m_view.canvas().timeline;
    const auto add = [&](const QString& title, const std::function<void(Arrangement&)>& change) {
        return menu->addAction(title, &m_view, [view = &m_view, timeline, change] {
            if (view->timeline() == timeline.get())
                view->rearrange(change);
        });
    };

    if (const Band* band = m_view.bandAt(position.y()); band != nullptr && band->track) {
        const TrackId id = band->track;
        const Track* track = &timeline->tracks[id];
        add(m_view.arrangement().isPinned(*track) ? tr("Unpin") : tr("Pin to the Top"),
            [track](Arrangement& lanes) { lanes.togglePin(*track); });
        add(tr("Hide Lane"), [track](Arrangement& lanes) { lanes.hide(*track); });
        for (const int step : {-1, 1}) {
            const TrackId other = trackBeside(id, step);
            add(step < 0 ? tr("Move Up") : tr("Move Down"), [=](Arrangement& lanes) {
                lanes.move(*timeline, id, other);
            })->setEnabled(static_cast<bool>(other));
        }
        add(tr("Taller"), [track, nowPx = band->heightPx](Arrangement& lanes) { lanes.resize(*track, 2 * nowPx); });
        add(tr("Shorter"), [track, nowPx = band->heightPx](Arrangement& lanes) { lanes.resize(*track, nowPx / 2); });
        menu->addSeparator();
    }
    add(tr("Show Hidden Lanes"), &Arrangement::showHidden)->setEnabled(m_view.canvas().layout.hiddenCount > 0);
    add(tr("Reset Lanes"), [](Arrangement& lanes) { lanes = {}; });
    menu->popup(globalPosition);
}

} // namespace opscope
