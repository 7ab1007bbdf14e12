#pragma once

#include "analysis/selection.h"
#include "profile/intervals.h"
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

    /// Returns what it let go of. Null also opens all device groups again.
    std::shared_ptr<const void> setTimeline(std::shared_ptr<const Timeline> timeline);
    void setHighlight(std::shared_ptr<const Highlight> highlight);
    /// None fits all.
    void setZoom(std::optional<TimeScale> zoom);
    void setSelection(const Selection& selection);
    void setRange(std::optional<Interval> range);
    void setArrowMode(ArrowMode mode);
    void toggleDevice(DeviceId device);
    void toggleRank(RankId rank);
    bool isFolded(RankId rank) const;
    /// The other ranks' runs of the selected collective.
    const std::vector<RunId>& partners() const { return m_partners; }
    /// These open the device group if need be.
    void scrollToTrack(TrackId track, std::uint32_t depth = 0);
    void scrollToRow(SliceRowId row);

    /// In viewport pixels; empty if the run is filtered out or its group is collapsed.
    QRectF boxOf(RunId run) const;
    /// The slice at a viewport position, or one within a few pixels.
    RunId runAt(QPoint position) const;
    /// The arrows of the last frame.
    const std::vector<Flow>& arrows() const { return m_arrows; }

Q_SIGNALS:
    /// The scale or the width.
    void axisChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void drawForeground(QPainter* painter, const QRectF& exposed) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void rebuildScene();
    void applyZoom();
    void findPartners();
    void paintMarks(QPainter& painter, const QRectF& visible) const;

    Canvas m_canvas;
    std::optional<TimeScale> m_zoom;
    Selection m_selection;
    std::optional<Interval> m_range;
    ArrowMode m_arrowMode = ArrowMode::Selection;
    std::set<DeviceId> m_collapsed;
    /// The ranks that the user has folded or opened. The others start folded if they are many.
    std::map<RankId, bool> m_foldedByUser;
    std::vector<RunId> m_partners;
    bool m_lacksTracks = false;
    std::vector<Flow> m_arrows;
};

} // namespace opscope
