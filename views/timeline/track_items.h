#pragma once

#include "timeline/highlight.h"
#include "views/timeline/slice_painter.h"

#include <QGraphicsItem>

namespace opscope {

/// What the items of one timeline paint from. The scene is in viewport pixels, and the time axis lives here instead:
/// a scaled scene would overflow its scroll bars.
struct Canvas {
    std::shared_ptr<const Timeline> timeline;
    /// Null if nothing is dimmed.
    std::shared_ptr<const Highlight> highlight;
    TimeScale scale;
    /// The labels lie left of this, and time right of it.
    int gutterPx = 0;
    int widthPx = 0;
    int rowPx = 0;
    SlicePainter slices;
    /// What the current frame has drawn so far, for its arrows.
    std::vector<Block> drawn;

    double plotPx() const { return widthPx - gutterPx; }
    double xOf(Ticks time) const { return gutterPx + scale.xOf(time); }
};

/// A band as wide as the view.
class BandItem : public QGraphicsItem {
public:
    BandItem(Canvas& canvas, int heightPx);

    QRectF boundingRect() const override;
    int heightPx() const { return m_heightPx; }

protected:
    Canvas& m_canvas;

private:
    int m_heightPx;
};

/// The title above a device's tracks.
class DeviceItem : public BandItem {
public:
    DeviceItem(Canvas& canvas, DeviceId device, bool collapsed);

    DeviceId device() const { return m_device; }
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    DeviceId m_device;
    bool m_collapsed;
};

/// One lane with all its slices, or one counter.
class TrackItem : public BandItem {
public:
    TrackItem(Canvas& canvas, TrackId track);

    const Track& track() const { return m_canvas.timeline->tracks[m_track]; }
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    void paintSlices(QPainter& painter, const QRectF& exposed);
    void paintCounter(QPainter& painter);

    TrackId m_track;
};

/// A counter's value, in its unit.
QString counterText(const Counter& counter, double value);

} // namespace opscope
