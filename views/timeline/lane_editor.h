#pragma once

#include "timeline/timeline.h"

#include <QPoint>

namespace opscope {

class TimelineView;

/// Pins, hides, reorders and resizes lanes, by a drag on their labels or from their menu.
class LaneEditor {
public:
    explicit LaneEditor(TimelineView& view) : m_view(view) {}

    /// Says whether `position` is on the lower edge of a label. A drag from there resizes the lane, and a drag from
    /// elsewhere on the label moves it. Each `position` in this class is in viewport pixels.
    bool isOnEdge(QPoint position) const;
    void beginDrag(QPoint position);
    void dragTo(QPoint position);
    void showMenu(QPoint position, QPoint globalPosition);

private:
    /// Returns the track that is drawn directly above (`step` -1) or below (1). It is none if no track is there, or if
    /// only one of the two is pinned.
    TrackId trackBeside(TrackId track, int step) const;

    TimelineView& m_view;
    TrackId m_dragged;
    bool m_isResizing = false;
    /// Holds the lane's height minus the pointer's y when the drag began.
    int m_gripPx = 0;
};

} // namespace opscope
