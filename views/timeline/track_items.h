#pragma once

#include "views/timeline/canvas.h"

#include <QGraphicsItem>

namespace opscope {

/// The handle that folds a device or a rank takes this much of the labels' width.
inline constexpr int kFoldHandlePx = 20;

/// A band item draws one band of the layout, and is as wide as the view.
class BandItem : public QGraphicsItem {
public:
    BandItem(Canvas& canvas, const Band& band);

    QRectF boundingRect() const override;
    const Band& band() const { return m_band; }

protected:
    Canvas& m_canvas;
    Band m_band;
};

/// Draws the title that stands for the tracks of a collapsed device.
class DeviceItem : public BandItem {
public:
    using BandItem::BandItem;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;
};

/// Draws the title above a rank's devices, with a summary of when the rank computes and when it only communicates.
class RankItem : public BandItem {
public:
    using BandItem::BandItem;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;
};

/// Draws one lane with all its slices, or one counter.
class TrackItem : public BandItem {
public:
    using BandItem::BandItem;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    const Track& track() const { return m_canvas.timeline->tracks[m_band.track]; }
    void paintLabel(QPainter& painter);
    void paintSlices(QPainter& painter, const QRectF& exposed);
    void paintGaps(QPainter& painter);
    void paintInstants(QPainter& painter, const QColor& color);
    void paintCounter(QPainter& painter);
};

} // namespace opscope
