#pragma once

#include "widgets/chart_parts.h"

#include <QWidget>

namespace opscope {

/// Is the base of the large charts. They zoom and move by the same wheel, drag and keys as the timeline.
class ZoomableChart : public QWidget {
    Q_OBJECT

public:
    ZoomableChart(Qt::Orientations zoomable, QWidget* parent);

    virtual QRectF plotArea() const = 0;
    /// Returns the part of the whole chart that is in view. The whole goes from 0 to 1, rightwards and downwards.
    const QRectF& visiblePart() const { return m_visible; }
    void showAll();

Q_SIGNALS:
    void zoomChanged();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) final;

    virtual void paintChart(QPainter& painter) = 0;
    /// Returns plain text on what is at the position, or an empty text.
    virtual QString describeAt(QPointF position) const = 0;

    /// Returns the plot with the parts of the axes that are in view.
    PlotFrame frameFor(const Axis& x, const Axis& y) const;
    /// Returns the box that the whole chart would fill at this zoom.
    QRectF wholeArea() const;

private:
    void zoomAt(QPointF position, double factor);
    void moveBy(QPointF px);
    void setVisiblePart(QRectF part);
    bool useKey(int key);
    bool useMouse(const QMouseEvent& event);

    Qt::Orientations m_zoomable;
    QRectF m_visible{0, 0, 1, 1};
    /// Holds the pointer's last position while the user drags the chart.
    std::optional<QPointF> m_grip;
};

} // namespace opscope
