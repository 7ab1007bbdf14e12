#include "views/timeline/arrows.h"

#include "profile/flow_index.h"

#include <QPainter>
#include <QPainterPath>

#include <algorithm>

namespace opscope {

Arrows chooseArrows(const Canvas& canvas, ArrowMode mode, SliceId selected)
{
    // Each antialiased curve costs about 30 microseconds.
    constexpr std::size_t kMostArrows = 200;
    constexpr std::size_t kMostAsked = 1500;
    Arrows arrows;
    const FlowIndex& flows = flowsOf(*canvas.timeline->index);
    std::set<std::pair<SliceId, SliceId>> taken;
    const auto addFor = [&](SliceId slice) {
        for (const auto side : {flows.into(slice), flows.outOf(slice)}) {
            for (const Flow& flow : side.first(std::min(side.size(), 4 * kMostArrows))) {
                if (canvas.boxOf(flow.from).isEmpty() || canvas.boxOf(flow.to).isEmpty())
                    continue;
                const bool isNew = taken.emplace(flow.from, flow.to).second;
                if (!isNew)
                    continue;
                if (arrows.flows.size() < kMostArrows)
                    arrows.flows.push_back(flow);
                else
                    arrows.complete = false;
            }
        }
    };
    if (selected && mode != ArrowMode::Off)
        addFor(selected);
    if (mode != ArrowMode::All)
        return arrows;
    // A large prime stride spreads the arrows that fit over the whole picture instead of its first lanes.
    constexpr std::size_t kStride = 1'000'003;
    const std::vector<Block>& drawn = canvas.drawn;
    for (std::size_t i = 0; i < std::min(drawn.size(), kMostAsked) && arrows.complete; ++i)
        addFor(drawn[i * kStride % drawn.size()].slice);
    const Slices& slices = canvas.timeline->profile().slices;
    const bool anyMerged = std::any_of(drawn.begin(), drawn.end(),
                                       [&](const Block& b) { return b.end - b.start != slices.duration[b.slice]; });
    const bool askedEverySlice = drawn.size() <= kMostAsked && !anyMerged;
    if (!askedEverySlice && !flows.all().empty())
        arrows.complete = false;
    return arrows;
}

void paintArrow(QPainter& painter, const Canvas& canvas, const Flow& flow, const QColor& color)
{
    const QRectF source = canvas.boxOf(flow.from);
    const QRectF target = canvas.boxOf(flow.to);
    const QPointF from(
        std::clamp(canvas.xOf(departure(canvas.timeline->profile().slices, flow)), source.left(), source.right()),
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
