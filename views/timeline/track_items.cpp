#include "views/timeline/track_items.h"

#include "timeline/lane_titles.h"
#include "widgets/metrics.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QApplication>
#include <QPainter>
#include <QStyleOptionGraphicsItem>

#include <cmath>

namespace opscope {
namespace {

constexpr int kTrackGapPx = Arrangement::kGapPx;

/// Paints the title of something that can be folded, after a handle that shows whether it is. Returns where it ends.
double paintTitle(QPainter& painter, const QRectF& band, const QString& title, bool folded, const QFont& font)
{
    QStyleOption handle;
    handle.rect = QRectF(2, band.top(), kFoldHandlePx - 2, band.height()).toRect();
    handle.state = folded ? QStyle::State_Children : QStyle::State_Children | QStyle::State_Open;
    QApplication::style()->drawPrimitive(QStyle::PE_IndicatorBranch, &handle, &painter);

    QFont bold = font;
    bold.setWeight(QFont::DemiBold);
    painter.setFont(bold);
    painter.setPen(colors::text());
    const QRectF box = band.adjusted(kFoldHandlePx, 0, 0, 0);
    const QString fitted = painter.fontMetrics().elidedText(title, Qt::ElideLeft, qRound(box.width()));
    painter.drawText(box, Qt::AlignVCenter, fitted);
    return box.left() + painter.fontMetrics().horizontalAdvance(fitted);
}

} // namespace

BandItem::BandItem(Canvas& canvas, const Band& band) : m_canvas(canvas), m_band(band)
{
    setY(canvas.topOf(band));
    setZValue(band.isPinned ? 1 : 0);
    setFlag(ItemUsesExtendedStyleOption);
}

QRectF BandItem::boundingRect() const
{
    // The item is wider than any screen, so that a resize need not tell every item.
    constexpr double kWidthPx = 32'000;
    return {0, 0, kWidthPx, static_cast<double>(m_band.heightPx)};
}

void DeviceItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/)
{
    const Profile& profile = m_canvas.timeline->profile();
    const QRectF band(0, 0, m_canvas.widthPx, m_band.heightPx - kTrackGapPx);
    painter->fillRect(band, colors::panel());
    paintTitle(*painter, band, shown(profile.strings[profile.devices[m_band.device].title], 200), m_band.isFolded,
               m_canvas.slices.font());
}

void RankItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/)
{
    const Timeline& timeline = *m_canvas.timeline;
    const RankActivity& activity = timeline.activityOfRank[m_band.rank];
    const int barPx = m_band.heightPx - kTrackGapPx;
    painter->fillRect(0, 0, m_canvas.widthPx, barPx, colors::panel());

    // Each column is as high as the rank is busy. While slices are lit, the rank's time in those is drawn over that.
    const Highlight* highlight = m_canvas.highlight.get();
    const IntervalSet* lit =
        highlight != nullptr && highlight->paths.empty() ? &highlight->timeOfRank[m_band.rank] : nullptr;
    const auto fill = [&](Hue hue) { return highlight != nullptr ? colors::quiet(hue) : colors::of(hue); };
    const QColor computeColor = fill(Hue::GpuCompute);
    const QColor communicationColor = fill(Hue::Communication);
    const QColor litColor = colors::accent();
    for (int x = 0; x < m_canvas.plotPx(); ++x) {
        const Ticks start = m_canvas.scale.timeAt(x);
        const Interval column{start, std::max(start + 1, m_canvas.scale.timeAt(x + 1))};
        const auto pxOf = [&](const IntervalSet& busy) {
            const Ticks covered = busy.covered(overlapOf(column, {timeline.start, timeline.recordedEnd()}));
            return static_cast<int>(
                std::ceil(barPx * static_cast<double>(covered) / static_cast<double>(column.length())));
        };
        const int computePx = pxOf(activity.compute);
        const int communicationPx = std::min(pxOf(activity.communication), barPx - computePx);
        painter->fillRect(m_canvas.gutterPx + x, barPx - computePx, 1, computePx, computeColor);
        painter->fillRect(m_canvas.gutterPx + x, barPx - computePx - communicationPx, 1, communicationPx,
                          communicationColor);
        if (lit != nullptr && pxOf(*lit) > 0)
            painter->fillRect(m_canvas.gutterPx + x, barPx / 4, 1, barPx / 2, litColor);
    }
    paintTitle(*painter, QRectF(0, 0, m_canvas.gutterPx, barPx), shown(timeline.profile().rankName(m_band.rank), 200),
               m_band.isFolded, m_canvas.slices.font());
}

void TrackItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget)
{
    const int heightPx = m_band.heightPx;
    if (m_band.isPinned)
        painter->fillRect(0, 0, m_canvas.widthPx, heightPx, widget->palette().base());
    if (m_band.isPinned && !m_band.opensDevice)
        painter->fillRect(0, 0, m_canvas.gutterPx, heightPx, colors::tinted(colors::accent(), 0.12));
    if (track().counter)
        paintCounter(*painter);
    else
        paintSlices(*painter, option->exposedRect);
    paintGaps(*painter);
    paintLabel(*painter);
    paintInstants(*painter, widget->palette().color(QPalette::Text));
}

void TrackItem::paintLabel(QPainter& painter)
{
    const Profile& profile = m_canvas.timeline->profile();
    const int linePx = m_canvas.rowPx;
    // The label of a tall track stays in sight while the track scrolls by.
    const double hiddenPx = m_band.isPinned ? 0 : m_canvas.layout.pinnedPx - painter.worldTransform().dy();
    const double topPx = std::clamp(hiddenPx, 0.0, std::max(0.0, m_band.heightPx - kTrackGapPx - 1.0 * linePx));
    const QRectF whole(0, track().counter ? 0 : topPx, m_canvas.gutterPx - kSnugPx,
                       track().counter ? linePx : std::max(linePx, m_band.rowPx));
    QRectF label = whole.adjusted(kFoldHandlePx, 0, 0, 0);
    const QString device = shown(deviceLabelOf(profile, track().device), 40);
    QString title = shown(track().title, 100);
    // A pinned track is no longer among those of its device, so its label names the device too.
    if (m_band.isPinned && !m_band.opensDevice)
        title.prepend(device + " ");
    else if (m_band.opensDevice)
        label.setLeft(kTightPx + paintTitle(painter, whole.adjusted(0, 0, -whole.width() / 5, 0), device, false,
                                            m_canvas.slices.font()));
    painter.setFont(m_canvas.slices.font());
    painter.setPen(colors::mutedText());
    painter.drawText(label, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(title, Qt::ElideRight, static_cast<int>(label.width())));
    if (track().counter && m_band.heightPx >= 2 * linePx)
        painter.drawText(
            whole.translated(kFoldHandlePx, linePx), Qt::AlignVCenter,
            tr("peak %1").arg(toQt(profile.counters[track().counter].describe(track().plot->peak().value))));
}

void TrackItem::paintGaps(QPainter& painter)
{
    constexpr double kNarrowestGapPx = 70;
    const std::span<const ExplainedGap> gaps = track().gaps;
    painter.setFont(m_canvas.slices.font());
    auto gap = std::ranges::partition_point(
        gaps, [&](const ExplainedGap& each) { return each.time.end <= m_canvas.scale.origin; });
    for (; gap != gaps.end() && m_canvas.xOf(gap->time.start) < m_canvas.widthPx; ++gap) {
        const double leftPx = std::max<double>(m_canvas.xOf(gap->time.start), m_canvas.gutterPx);
        const double widthPx = std::min<double>(m_canvas.xOf(gap->time.end), m_canvas.widthPx) - leftPx;
        if (widthPx < kNarrowestGapPx)
            continue;
        const QRectF box(std::round(leftPx) + 1.5, 0.5, std::round(widthPx) - 4, m_band.rowPx - 2);
        painter.setPen(QPen(colors::mutedText(), 1, Qt::DashLine));
        painter.drawRect(box);
        painter.setPen(colors::text());
        for (const std::string& label : labelsOf(m_canvas.timeline->profile(), *gap)) {
            if (painter.fontMetrics().horizontalAdvance(shown(label)) + kSnugPx > box.width())
                continue;
            painter.drawText(box, Qt::AlignCenter, shown(label));
            break;
        }
    }
}

void TrackItem::paintInstants(QPainter& painter, const QColor& color)
{
    constexpr double kSizePx = 4;
    const std::span<const InstantEvent> instants = track().instants;
    painter.setClipRect(m_canvas.gutterPx, 0, m_canvas.widthPx, m_band.heightPx);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    // Instants that an earlier one would cover are skipped, so the cost follows the number of pixels.
    for (Ticks from = m_canvas.scale.origin;;) {
        const auto next = std::ranges::lower_bound(instants, from, {}, &InstantEvent::time);
        if (next == instants.end() || m_canvas.xOf(next->time) > m_canvas.widthPx)
            return;
        const double xPx = m_canvas.xOf(next->time);
        painter.drawPolygon(QPolygonF({{xPx - kSizePx, 0}, {xPx + kSizePx, 0}, {xPx, 2 * kSizePx}}));
        from = next->time + 1 + static_cast<Ticks>(kSizePx * m_canvas.scale.ticksPerPx);
    }
}

void TrackItem::paintSlices(QPainter& painter, const QRectF& exposed)
{
    using Manner = SlicePainter::Manner;
    const Timeline& timeline = *m_canvas.timeline;
    const double rowPx = m_band.rowPx;
    const auto first = static_cast<std::uint32_t>(std::max(0.0, exposed.top()) / rowPx);
    for (std::uint32_t depth = first; depth < track().rows.size() && depth * rowPx < exposed.bottom(); ++depth) {
        const SliceRowId row(track().rows.first + depth);
        const QRectF area(m_canvas.gutterPx, depth * rowPx, m_canvas.plotPx(), rowPx);
        m_canvas.slices.paint(painter, timeline, timeline.rows[row], m_canvas.scale, area,
                              m_canvas.highlight ? Manner::Dimmed : Manner::Plain, m_canvas.drawn);
        if (m_canvas.highlight)
            m_canvas.slices.paint(painter, timeline, m_canvas.highlight->rows[row], m_canvas.scale, area, Manner::Lit,
                                  m_canvas.drawn);
    }
}

void TrackItem::paintCounter(QPainter& painter)
{
    const std::vector<double> values = track().plot->columns(
        m_canvas.scale,
        static_cast<int>(std::min(m_canvas.plotPx(), m_canvas.scale.xOf(m_canvas.timeline->recordedEnd()) + 1)));
    double highest = std::max(track().plot->peak().value, 0.0);
    double lowest = 0;
    for (const double value : values) {
        highest = std::fmax(highest, value);
        lowest = std::fmin(lowest, value);
    }
    const double fullPx = m_band.heightPx - kTrackGapPx - 2;
    const bool isMemory = m_canvas.timeline->profile().counters[track().counter].isBytes;
    const QColor color = isMemory ? colors::tinted(colors::of(Hue::Memory), 0.55) : colors::amount();
    if (highest <= lowest)
        return;
    // Neighbouring pixels of equal value are filled as one bar.
    for (std::size_t x = 0, next = 0; x < values.size(); x = next) {
        next = x + 1;
        while (next < values.size() && values[next] == values[x])
            ++next;
        if (std::isnan(values[x]))
            continue;
        // Halving first keeps the difference of two huge values finite.
        const double share = (values[x] / 2 - lowest / 2) / (highest / 2 - lowest / 2);
        const int barPx = std::max(1, qRound(fullPx * share));
        painter.fillRect(m_canvas.gutterPx + static_cast<int>(x), m_band.heightPx - 1 - barPx,
                         static_cast<int>(next - x), barPx, color);
    }
}

} // namespace opscope
