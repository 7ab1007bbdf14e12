#pragma once

#include "profile/intervals.h"
#include "selection/selection.h"
#include "timeline/area.h"
#include "timeline/navigation.h"
#include "views/timeline/arrows.h"
#include "views/timeline/track_items.h"

#include <QGraphicsView>

namespace opscope {

/// Draws a timeline, with one item for each lane and arrows and marks on top. It shows what it is told to, and leaves
/// input to `TimelineInput`.
class TimelineView : public QGraphicsView {
    Q_OBJECT

public:
    explicit TimelineView(QWidget* parent = nullptr);

    const Canvas& canvas() const { return m_canvas; }
    /// Returns the timeline that is shown, or null if there is none.
    const Timeline* timeline() const { return m_canvas.timeline.get(); }
    const Selection& selection() const { return m_selection; }

    /// Shows `timeline`, which may be null. Returns the previous one, so that the caller can free it off the window's
    /// thread.
    std::shared_ptr<const void> setTimeline(std::shared_ptr<const Timeline> timeline);
    void setHighlight(std::shared_ptr<const Highlight> highlight);
    /// Sets the zoom. None fits the interval that the timeline opens on into the view.
    void setZoom(std::optional<TimeScale> zoom);
    /// Sets the scale of a view that shares another's axis. Unlike a zoom, it may reach beyond the timeline's ends.
    void followScale(const TimeScale& scale);
    void setSelection(const Selection& selection);
    void setRange(std::optional<Interval> range);
    void setArrowMode(ArrowMode mode);
    void setColouring(ColourBy by);
    /// Sets the times of the marks, which are drawn as lines down the view.
    void setMarkTimes(std::vector<Ticks> times);
    const std::optional<Area>& area() const { return m_area; }
    void setArea(std::optional<Area> area);

    const Arrangement& arrangement() const { return m_arrangement; }
    void setArrangement(const Arrangement& arrangement);
    /// Applies `change` to a copy of the arrangement, and asks for the result by emitting `rearranged`.
    void rearrange(const std::function<void(Arrangement&)>& change);
    /// Returns the other participants' slices of the selected collective. It is empty if no collective is selected.
    const std::vector<SliceId>& partners() const { return m_partners; }
    /// `scrollToTrack` and `scrollToRow` also bring the track back if it is hidden or folded away.
    void scrollToTrack(TrackId track, std::uint32_t depth = 0);
    void scrollToRow(SliceRowId row);
    /// Opens the rank if it is folded, and scrolls it to the top.
    void scrollToRank(RankId rank);

    /// Returns the slice's box in viewport pixels. It is empty if the slice is filtered out, its track is not drawn, or
    /// pinned tracks cover it.
    QRectF boxOf(SliceId slice) const;
    /// Returns the band at this height of the viewport, or null. The pointer is valid until the lanes are laid out
    /// again.
    const Band* bandAt(int yPx) const;
    /// Returns the top of the band in viewport pixels.
    int topOf(const Band& band) const;
    /// Returns the row that is drawn above or below `row`, or none at either end.
    SliceRowId rowBeside(SliceRowId row, Direction direction) const;
    /// Returns the instant event within a few pixels of a viewport position, or null if there is none.
    const InstantEvent* instantAt(QPoint position) const;
    /// Returns the slice at a viewport position or within a few pixels of it, or none.
    SliceId sliceAt(QPoint position) const;
    /// Describes the instant event, the slice or the gap at a viewport position, as rich text. It is empty if there is
    /// none.
    QString describeEventAt(QPoint position) const;
    /// Folds or opens the device or the rank whose heading or handle is at the position. Returns false if there is
    /// none.
    bool toggleHeadingAt(QPoint position);
    /// Returns the arrows that the last frame drew.
    const std::vector<Flow>& arrows() const { return m_arrows; }

Q_SIGNALS:
    /// The scale or the width of the time axis has changed.
    void axisChanged();
    void rearranged(const opscope::Arrangement& arrangement);
    /// The lanes have been laid out again.
    void arrangementChanged();
    /// The dragged area has been set or cleared.
    void areaChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void drawForeground(QPainter* painter, const QRectF& exposed) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;

private:
    void rebuildScene();
    void movePinnedItems();
    void paintArea(QPainter& painter, const QRectF& visible) const;
    void applyZoom();
    void findPartners();
    void paintMarks(QPainter& painter, const QRectF& visible) const;

    Canvas m_canvas;
    std::optional<TimeScale> m_zoom;
    bool m_followsScale = false;
    Selection m_selection;
    std::optional<Interval> m_range;
    ArrowMode m_arrowMode = ArrowMode::Selection;
    Arrangement m_arrangement;
    std::vector<BandItem*> m_pinnedItems;
    std::optional<Area> m_area;
    std::vector<Ticks> m_markTimes;
    std::vector<SliceId> m_partners;
    std::vector<Flow> m_arrows;
};

} // namespace opscope
