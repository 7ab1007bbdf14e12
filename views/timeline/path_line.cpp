#include "views/timeline/path_line.h"

#include "widgets/theme.h"

#include <QPainter>

namespace opscope {

void paintCriticalPath(QPainter& painter, const Canvas& canvas)
{
    constexpr double kThicknessPx = 3;
    // Joins that lie closer than this would hide the slices behind them.
    constexpr int kLeastJoinDistancePx = 12;
    QColor faint = colors::worse();
    faint.setAlpha(110);

    for (const std::vector<Highlight::PathPart>& path : canvas.highlight->paths) {
        auto part = path.begin();
        double previousBottomPx = -1;
        int previousChangePx = -kLeastJoinDistancePx;
        for (int x = 0; x < canvas.plotPx(); ++x) {
            const Ticks time = canvas.scale.timeAt(x + 0.5);
            part = std::partition_point(part, path.end(),
                                        [&](const Highlight::PathPart& each) { return each.time.end <= time; });
            if (part == path.end())
                break;
            const QRectF box = part->time.start <= time ? canvas.boxOrFoldedPlaceOf(part->slice) : QRectF();
            if (box.isEmpty())
                continue;

            const double leftPx = canvas.gutterPx + x;
            if (previousBottomPx >= 0 && box.bottom() != previousBottomPx) {
                if (x - previousChangePx >= kLeastJoinDistancePx)
                    painter.fillRect(QRectF(leftPx, previousBottomPx, 1, box.bottom() - previousBottomPx).normalized(),
                                     faint);
                previousChangePx = x;
            }
            painter.fillRect(QRectF(leftPx, box.bottom() - kThicknessPx + 1, 1, kThicknessPx), colors::worse());
            previousBottomPx = box.bottom();
        }
    }
}

} // namespace opscope
