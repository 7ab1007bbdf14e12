#include "views/timeline/track_items.h"

#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QPainter>
#include <QStyleOptionGraphicsItem>

#include <cmath>

namespace opscope {
namespace {

constexpr int kTrackGapPx = 2;

/// Starts a band that can be folded.
void paintTitle(QPainter& painter, const QRectF& band, const QString& title, bool folded, const QWidget& widget)
{
    QFont bold = widget.font();
    bold.setWeight(QFont::DemiBold);
    painter.setFont(bold);
    painter.setPen(widget.palette().color(QPalette::Text));
    const QRectF box = band.adjusted(22, 0, 0, 0);
    painter.drawText(box, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(title, Qt::ElideMiddle, qRound(box.width())));

    const QPolygonF pointer = folded ? QPolygonF({{-2, -4}, {3, 0}, {-2, 4}}) : QPolygonF({{-4, -2}, {4, -2}, {0, 3}});
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colors::mutedText());
    painter.drawPolygon(pointer.translated(11, band.center().y()));
}

int heightOf(const Canvas& canvas, const Track& track)
{
    constexpr std::size_t kMostRows = 1'000'000;
    // A counter has two lines of text, its name and its peak.
    if (track.counter)
        return 2 * canvas.rowPx + 4 + kTrackGapPx;
    const int rows = static_cast<int>(std::min(track.rows.size(), kMostRows));
    return rows * canvas.rowPx + kTrackGapPx;
}

} // namespace

BandItem::BandItem(Canvas& canvas, int heightPx) : m_canvas(canvas), m_heightPx(heightPx)
{
    setFlag(ItemUsesExtendedStyleOption);
}

QRectF BandItem::boundingRect() const
{
    // Wider than any screen, so that a resize need not tell every item.
    constexpr double kWidthPx = 32'000;
    return {0, 0, kWidthPx, static_cast<double>(m_heightPx)};
}

DeviceItem::DeviceItem(Canvas& canvas, DeviceId device, bool collapsed)
    : BandItem(canvas, canvas.rowPx + 5), m_device(device), m_collapsed(collapsed)
{
}

void DeviceItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* widget)
{
    const Profile& profile = m_canvas.timeline->profile();
    const QRectF band(0, 0, m_canvas.widthPx, heightPx() - kTrackGapPx);
    painter->fillRect(band, colors::tinted(colors::neutralFill(), 0.5));
    paintTitle(*painter, band, shown(profile.strings[profile.devices[m_device].title], 200), m_collapsed, *widget);
}

RankItem::RankItem(Canvas& canvas, RankId rank, bool folded)
    : BandItem(canvas, canvas.rowPx + 5), m_rank(rank), m_folded(folded)
{
}

void RankItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* widget)
{
    const Timeline& timeline = *m_canvas.timeline;
    const RankActivity& activity = timeline.activityOfRank[m_rank];
    const int barPx = heightPx() - kTrackGapPx;
    painter->fillRect(0, 0, m_canvas.gutterPx, barPx, colors::neutralFill());
    painter->fillRect(m_canvas.gutterPx, 0, m_canvas.widthPx, barPx, colors::tinted(colors::neutralFill(), 0.3));

    // Each column is as high as the rank is busy, in the colours that the Summary has for the two.
    const QColor computeColor = colors::fill(210);
    const QColor communicationColor = colors::fill(290);
    for (int x = 0; x < m_canvas.plotPx(); ++x) {
        const Ticks start = m_canvas.scale.timeAt(x);
        const Interval column{start, std::max(start + 1, m_canvas.scale.timeAt(x + 1))};
        const auto pxOf = [&](const Windows& busy) {
            const Ticks covered = busy.covered(overlapOf(column, {timeline.start, timeline.end}));
            return static_cast<int>(
                std::ceil(barPx * static_cast<double>(covered) / static_cast<double>(column.length())));
        };
        const int computePx = pxOf(activity.compute);
        const int communicationPx = std::min(pxOf(activity.communication), barPx - computePx);
        painter->fillRect(m_canvas.gutterPx + x, barPx - computePx, 1, computePx, computeColor);
        painter->fillRect(m_canvas.gutterPx + x, barPx - computePx - communicationPx, 1, communicationPx,
                          communicationColor);
    }
    paintTitle(*painter, QRectF(0, 0, m_canvas.gutterPx, barPx), shown(timeline.profile().rankName(m_rank), 200),
               m_folded, *widget);
}

TrackItem::TrackItem(Canvas& canvas, TrackId track)
    : BandItem(canvas, heightOf(canvas, canvas.timeline->tracks[track])), m_track(track)
{
}

void TrackItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget)
{
    if (track().counter)
        paintCounter(*painter);
    else
        paintSlices(*painter, option->exposedRect);
    painter->fillRect(QRectF(m_canvas.gutterPx - 1, 0, 1, heightPx()), colors::rule());
    if (track().counter || track().rows.size() > 1)
        painter->fillRect(QRectF(0, heightPx() - 1, m_canvas.widthPx, 1), colors::rule());
    // The label of a tall track stays in sight while the track scrolls by.
    const double topPx = std::clamp(widget == nullptr ? 0 : -painter->worldTransform().dy(), 0.0,
                                    std::max(0.0, heightPx() - kTrackGapPx - 1.0 * m_canvas.rowPx));
    const QRectF label(10, track().counter ? 0 : topPx, m_canvas.gutterPx - 16, m_canvas.rowPx);
    painter->setFont(m_canvas.slices.font());
    painter->setPen(colors::mutedText());
    QString name = shown(track().name, 100);
    const QLatin1String threadPrefix("thread ");
    if (name.startsWith(threadPrefix) && painter->fontMetrics().horizontalAdvance(name) > label.width())
        name = name.mid(threadPrefix.size());
    painter->drawText(label, Qt::AlignVCenter,
                      painter->fontMetrics().elidedText(name, Qt::ElideMiddle, static_cast<int>(label.width())));
    if (track().counter) {
        const Counter& counter = m_canvas.timeline->profile().counters[track().counter];
        painter->drawText(label.translated(0, m_canvas.rowPx), Qt::AlignVCenter,
                          tr("peak %1").arg(toQt(counter.describe(track().plot->peak().value))));
    }
}

void TrackItem::paintSlices(QPainter& painter, const QRectF& exposed)
{
    using Manner = SlicePainter::Manner;
    const Timeline& timeline = *m_canvas.timeline;
    const auto first = static_cast<std::uint32_t>(std::max(0.0, exposed.top()) / m_canvas.rowPx);
    for (std::uint32_t depth = first; depth < track().rows.size() && 1.0 * depth * m_canvas.rowPx < exposed.bottom();
         ++depth) {
        const SliceRowId row(track().rows.first + depth);
        const QRectF area(m_canvas.gutterPx, 1.0 * depth * m_canvas.rowPx, m_canvas.plotPx(), m_canvas.rowPx);
        m_canvas.slices.paint(painter, timeline.profile(), timeline.rows[row], m_canvas.scale, area,
                              m_canvas.highlight ? Manner::Dimmed : Manner::Plain, m_canvas.drawn);
        if (m_canvas.highlight)
            m_canvas.slices.paint(painter, timeline.profile(), m_canvas.highlight->rows[row], m_canvas.scale, area,
                                  Manner::Overlay, m_canvas.drawn);
    }
}

void TrackItem::paintCounter(QPainter& painter)
{
    const std::vector<double> values = track().plot->columns(
        m_canvas.scale, static_cast<int>(std::min(m_canvas.plotPx(), m_canvas.scale.xOf(m_canvas.timeline->end) + 1)));
    double highest = std::max(track().plot->peak().value, 0.0);
    double lowest = 0;
    for (const double value : values) {
        highest = std::fmax(highest, value);
        lowest = std::fmin(lowest, value);
    }
    const double fullPx = heightPx() - kTrackGapPx - 2;
    const QColor color = colors::tinted(colors::accent(), 0.4);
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
        painter.fillRect(m_canvas.gutterPx + static_cast<int>(x), heightPx() - 1 - barPx, static_cast<int>(next - x),
                         barPx, color);
    }
}

} // namespace opscope
