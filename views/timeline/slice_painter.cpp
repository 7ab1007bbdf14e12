#include "views/timeline/slice_painter.h"

#include "timeline/slice_labels.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QFontMetrics>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace opscope {

void SlicePainter::reset(const QFont& font)
{
    m_font = font;
    m_background = colors::background().rgb();
    m_colours.reset(m_colours.by());
    m_labels.clear();
    m_inks.clear();
}

QRgb SlicePainter::inkOn(QRgb fill, Manner manner)
{
    QRgb& ink = m_inks[{fill, manner == Manner::Dimmed}];
    if (ink == 0)
        ink = (manner == Manner::Dimmed ? colors::readable(colors::mutedText(), fill) : colors::labelOn(fill)).rgb();
    return ink;
}

const QStaticText& SlicePainter::labelOf(const Profile& profile, SliceId slice, int widthPx)
{
    constexpr int kMostCached = 20'000;
    constexpr int kLongestLabel = 160;
    // The width is rounded down in coarse steps, so that one label serves a slice while it is zoomed.
    constexpr int kWidestLabelPx = 1200;
    const int stepPx = widthPx < 128 ? 8 : 32;
    widthPx = std::min(widthPx, kWidestLabelPx) / stepPx * stepPx;
    const StringId name = profile.slices.name[slice];
    // A slice with no name of its own is labelled with its op's. This bit keeps the two kinds of id apart.
    constexpr std::uint64_t kOpBit = std::uint64_t{1} << 32;
    const std::uint64_t labelId = name ? name.index : kOpBit | profile.slices.op[slice].index;
    const std::pair key(labelId, widthPx);
    if (const auto found = m_labels.constFind(key); found != m_labels.constEnd())
        return *found;
    if (m_labels.size() > kMostCached)
        m_labels.clear();
    // Op names share long beginnings, so a label keeps the end of the name, or at least the start of its last part.
    const QFontMetrics metrics(m_font);
    const int fitting = std::min(widthPx / 3 + 2, kLongestLabel);
    const QString label = shown(shortLabelOf(profile, slice), 1000);
    const QString whole = name ? label.left(kLongestLabel) : label.right(kLongestLabel);
    const QString lastPart = name ? whole : whole.section('/', -1);
    const bool showsScope = !name && metrics.horizontalAdvance(lastPart) + 40 < widthPx;
    QStaticText text(showsScope ? metrics.elidedText(whole.right(fitting), Qt::ElideLeft, widthPx)
                                : metrics.elidedText(lastPart.left(fitting), Qt::ElideRight, widthPx));
    text.setTextFormat(Qt::PlainText);
    return *m_labels.insert(key, text);
}

void SlicePainter::paint(QPainter& painter, const Timeline& timeline, const SliceRow& row, const TimeScale& scale,
                         const QRectF& area, Manner manner, std::vector<Block>& drawn)
{
    constexpr double kNarrowestLabelPx = 38;
    const Profile& profile = timeline.profile();
    const bool isOverlay = manner == Manner::Lit;
    const double ratio = painter.device()->devicePixelRatioF();
    const int width = static_cast<int>(std::ceil(area.width() * ratio));
    const TimeScale fine{scale.origin, scale.originFraction, scale.ticksPerPx / ratio};
    const std::size_t first = drawn.size();
    row.collect(profile.slices, fine, width, drawn);
    if (drawn.size() == first || width <= 0)
        return;

    // The row is painted as one line of device pixels and stretched, which is far cheaper than a rectangle for each
    // block.
    if (m_strip.width() != width)
        m_strip = QImage(width, 1, QImage::Format_RGB32);
    auto* const pixels = reinterpret_cast<QRgb*>(m_strip.scanLine(0));
    const auto pixelOf = [&](Ticks time) {
        return static_cast<int>(std::clamp<double>(std::floor(fine.xOf(time)), -1, width + 1));
    };
    std::fill_n(pixels, width, isOverlay ? 0 : m_background);
    int usedFrom = width;
    int usedTo = 0;
    for (std::size_t i = first; i < drawn.size(); ++i) {
        // When zoomed out, each block's slice lies far in memory from the previous one's. Without prefetching, waiting
        // for memory takes most of a frame.
        constexpr std::size_t kAhead = 16;
        __builtin_prefetch(&profile.slices.kind[drawn[std::min(i + kAhead, drawn.size() - 1)].slice]);
        const int left = pixelOf(drawn[i].start);
        const int right = std::max(pixelOf(drawn[i].end), left + 1);
        const int from = std::clamp(left, 0, width);
        // A pixel of background parts a slice from its neighbour.
        const int gapPx = right - left > 3 ? 1 : 0;
        const int to = std::clamp(right - gapPx, from, width);
        std::fill(pixels + from, pixels + to, m_colours.of(timeline, drawn[i].slice, manner));
        usedFrom = std::min(usedFrom, from);
        usedTo = std::max(usedTo, to);
    }
    const QImage strip(m_strip.constBits(), width, 1,
                       isOverlay ? QImage::Format_ARGB32_Premultiplied : QImage::Format_RGB32);
    if (usedFrom < usedTo)
        painter.drawImage(
            QRectF(area.left() + usedFrom / ratio, area.top(), (usedTo - usedFrom) / ratio, area.height() - 1), strip,
            QRectF(usedFrom, 0, usedTo - usedFrom, 1));

    painter.setFont(m_font);
    if (area.height() < painter.fontMetrics().height())
        return;
    const double textTopPx = area.top() + (area.height() - 1 - painter.fontMetrics().height()) / 2;
    for (std::size_t i = first; i < drawn.size(); ++i) {
        const double leftPx = std::max(0.0, scale.xOf(drawn[i].start));
        const double widthPx = std::min(area.width(), scale.xOf(drawn[i].end)) - leftPx;
        if (widthPx < kNarrowestLabelPx)
            continue;
        painter.setPen(QColor(inkOn(m_colours.of(timeline, drawn[i].slice, manner), manner)));
        painter.drawStaticText(QPointF(std::round(area.left() + leftPx + 4), std::round(textTopPx)),
                               labelOf(profile, drawn[i].slice, static_cast<int>(widthPx) - 6));
    }
}

} // namespace opscope
