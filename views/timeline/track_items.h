#pragma once

#include "views/timeline/canvas.h"

#include <QGraphicsItem>

namespace opscope {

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

/// The title above a rank's devices, with a summary of when it computes and when it only communicates.
class RankItem : public BandItem {
public:
    RankItem(Canvas& canvas, RankId rank, bool folded);
    RankId rank() const { return m_rank; }
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    RankId m_rank;
    bool m_folded;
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

} // namespace opscope
