#include "views/timeline/arrows.h"

#include <QPainter>
#include <QPainterPath>

#include <algorithm>

namespace opscope {

Arrows chooseArrows(const Canvas& canvas, ArrowMode mode, RunId selected)
{
    // Each antialiased curve costs about 30 microseconds.
    constexpr std::size_t kMostArrows = 200;
    constexpr std::size_t kMostAsked = 1500;
    Arrows arrows;
    const FlowIndex& flows = canvas.timeline->index->flows();
    std::set<std::pair<RunId, RunId>> taken;
    const auto addFor = [&](RunId run) {
        for (const auto side : {flows.into(run), flows.outOf(run)}) {
            for (const Flow& flow : side.first(std::min(side.size(), 4 * kMostArrows))) {
                if (canvas.boxOf(flow.from).isEmpty() || canvas.boxOf(flow.to).isEmpty() ||
                    !taken.emplace(flow.from, flow.to).second)
                    continue;
                arrows.complete = arrows.complete && arrows.flows.size() < kMostArrows;
                if (arrows.complete)
                    arrows.flows.push_back(flow);
            }
        }
    };
    if (selected && mode != ArrowMode::Off)
        addFor(selected);
    if (mode != ArrowMode::All)
        return arrows;
    // A large stride spreads what fits over the whole picture instead of its first lanes.
    const std::vector<Block>& drawn = canvas.drawn;
    for (std::size_t i = 0; i < std::min(drawn.size(), kMostAsked) && arrows.complete; ++i)
        addFor(drawn[i * 1'000'003 % drawn.size()].run);
    const Runs& runs = canvas.timeline->profile().runs;
    const bool anyMerged = std::any_of(drawn.begin(), drawn.end(),
                                       [&](const Block& b) { return b.end - b.start != runs.duration[b.run]; });
    arrows.complete = arrows.complete && ((drawn.size() <= kMostAsked && !anyMerged) || flows.all().empty());
    return arrows;
}

void paintArrow(QPainter& painter, const Canvas& canvas, const Flow& flow, const QColor& color)
{
    const QRectF source = canvas.boxOf(flow.from);
    const QRectF target = canvas.boxOf(flow.to);
    const QPointF from(
        std::clamp(canvas.xOf(departure(canvas.timeline->profile().runs, flow)), source.left(), source.right()),
        source.center().y());
    const QPointF to(target.left(), target.center().y());
    const QPointF bend(std::clamp(std::abs(to.x() - from.x()) / 2, 14.0, 80.0), 0);
    QPainterPath curve(from);
    curve.cubicTo(from + bend, to - bend, to - QPointF(4, 0));
    painter.strokePath(curve, QPen(color, 1));
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawPolygon(QPolygonF({to, to + QPointF(-6, -3), to + QPointF(-6, 3)}));
}

} // namespace opscope
