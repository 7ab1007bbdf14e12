#pragma once

#include "timeline/timeline.h"

#include <QPoint>

namespace opscope {

class TimelineView;

/// Pins, hides, reorders and resizes lanes, by a drag on their labels or from their menu.
class LaneEditor {
public:
    explicit LaneEditor(TimelineView& view) : m_view(view) {}

    /// Positions are in the viewport. A drag from the lower edge of a label resizes its lane, and any other moves it.
    bool isOnEdge(QPoint position) const;
    void beginDrag(QPoint position);
    void dragTo(QPoint position);
    void showMenu(QPoint position, QPoint globalPosition);

private:
    /// The nearest track that is drawn above or below; none at either end.
    TrackId trackBeside(TrackId track, int step) const;

    TimelineView& m_view;
    TrackId m_dragged;
    bool m_isResizing = false;
    /// The lane's height less the pointer's, when the drag began.
    int m_gripPx = 0;
};

} // namespace opscope
