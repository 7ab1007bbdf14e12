#pragma once

#include "profile/intervals.h"
#include "selection/selection.h"
#include "timeline/area.h"
#include "timeline/navigation.h"
#include "views/timeline/arrows.h"
#include "views/timeline/track_items.h"

#include <QGraphicsView>

namespace opscope {

/// Draws a timeline: one item for each lane, with arrows and marks on top. It shows what it is told to; input is
/// `TimelineInput`'s job.
class TimelineView : public QGraphicsView {
    Q_OBJECT

public:
    explicit TimelineView(QWidget* parent = nullptr);

    const Canvas& canvas() const { return m_canvas; }
    /// Null if there is none yet.
    const Timeline* timeline() const { return m_canvas.timeline.get(); }
    const Selection& selection() const { return m_selection; }

    /// Returns what it let go of.
    std::shared_ptr<const void> setTimeline(std::shared_ptr<const Timeline> timeline);
    void setHighlight(std::shared_ptr<const Highlight> highlight);
    /// None fits all.
    void setZoom(std::optional<TimeScale> zoom);
    void setSelection(const Selection& selection);
    void setRange(std::optional<Interval> range);
    void setArrowMode(ArrowMode mode);
    void setColouring(ColourBy by);
    /// These are drawn as lines down the view.
    void setMarkTimes(std::vector<Ticks> times);
    const std::optional<Area>& area() const { return m_area; }
    void setArea(std::optional<Area> area);

    const Arrangement& arrangement() const { return m_arrangement; }
    void setArrangement(const Arrangement& arrangement);
    /// Asks for the arrangement that `change` makes of the present one, by the signal `rearranged`.
    void rearrange(const std::function<void(Arrangement&)>& change);
    /// The other ranks' runs of the selected collective.
    const std::vector<SliceId>& partners() const { return m_partners; }
    /// These two bring the track back if it is hidden or folded away.
    void scrollToTrack(TrackId track, std::uint32_t depth = 0);
    void scrollToRow(SliceRowId row);

    /// In viewport pixels; empty if the run is filtered out or its group is collapsed.
    QRectF boxOf(SliceId slice) const;
    /// The band at a height of the viewport, or null. It lasts until the lanes are laid out again.
    const Band* bandAt(int yPx) const;
    /// In viewport pixels.
    int topOf(const Band& band) const;
    /// The row that is drawn above or below this one; none at either end.
    SliceRowId rowBeside(SliceRowId row, Direction direction) const;
    /// Null unless one is within a few pixels of the viewport position.
    const InstantEvent* instantAt(QPoint position) const;
    /// The slice at a viewport position, or one within a few pixels.
    SliceId sliceAt(QPoint position) const;
    /// The arrows of the last frame.
    const std::vector<Flow>& arrows() const { return m_arrows; }

Q_SIGNALS:
    /// The scale or the width.
    void axisChanged();
    void rearranged(const opscope::Arrangement& arrangement);
    /// The lanes have been laid out again.
    void arrangementChanged();
    /// It has been set or cleared.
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
