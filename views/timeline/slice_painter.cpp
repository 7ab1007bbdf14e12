#include "views/timeline/slice_painter.h"

#include "profile/frames.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

#include <QFontMetrics>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

/// Mixes one part of `color` with three of `background`, in all three channels at once.
QRgb fadedInto(QRgb background, QRgb color)
{
    constexpr QRgb kOpaque = 0xff000000U;
    // The mask drops the bits that the shift moves from one channel into the next.
    const auto quarterOf = [](QRgb rgb) { return (rgb >> 2) & 0x3f3f3fU; };
    return kOpaque + quarterOf(color) + 3 * quarterOf(background);
}

} // namespace

void SlicePainter::reset(const QFont& font)
{
    m_font = font;
    m_background = colors::tinted(Qt::black, 0).rgb();
    m_colours.reset(m_colours.by());
    m_labels.clear();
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
    QString whole =
        name ? shown(profile.strings[name], 1000).left(fitting) : shown(profile.name(slice), 1000).right(kLongestLabel);
    // The name of a line's slice begins with the whole path of its file.
    if (const FrameId frame = profile.frameOf(slice); frame && profile.frames[frame].isLine)
        whole = shown(opscope::labelOf(profile, frame, FrameLabel::Whole), 1000).left(fitting);
    const QString lastPart = name ? whole : whole.section('/', -1);
    const bool showsScope = !name && metrics.horizontalAdvance(lastPart) + 40 < widthPx;
    QStaticText label(metrics.elidedText(showsScope ? whole.right(fitting) : lastPart,
                                         showsScope ? Qt::ElideLeft : Qt::ElideRight, widthPx));
    label.setTextFormat(Qt::PlainText);
    return *m_labels.insert(key, label);
}

void SlicePainter::paint(QPainter& painter, const Timeline& timeline, const SliceRow& row, const TimeScale& scale,
                         const QRectF& area, Manner manner, std::vector<Block>& drawn)
{
    constexpr double kNarrowestLabelPx = 30;
    const Profile& profile = timeline.profile();
    const bool dimmed = manner == Manner::Dimmed;
    const bool isOverlay = manner == Manner::Overlay;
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
    const auto faded = [&](QRgb color) { return fadedInto(m_background, color); };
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
        __builtin_prefetch(&profile.slices.op[drawn[std::min(i + kAhead, drawn.size() - 1)].slice]);
        const int left = pixelOf(drawn[i].start);
        const int right = std::max(pixelOf(drawn[i].end), left + 1);
        const int from = std::clamp(left, 0, width);
        // A pixel of background parts a slice from its neighbour.
        const int gapPx = right - left > 3 ? 1 : 0;
        const int to = std::clamp(right - gapPx, from, width);
        const QRgb color = m_colours.of(timeline, drawn[i].slice);
        std::fill(pixels + from, pixels + to, dimmed ? faded(color) : color);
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
    painter.setPen(dimmed ? QColor(faded(colors::onFill().rgb())) : colors::onFill());
    const double textTopPx = area.top() + (area.height() - 1 - painter.fontMetrics().height()) / 2;
    for (std::size_t i = first; i < drawn.size(); ++i) {
        const double leftPx = std::max(0.0, scale.xOf(drawn[i].start));
        const double widthPx = std::min(area.width(), scale.xOf(drawn[i].end)) - leftPx;
        if (widthPx >= kNarrowestLabelPx)
            painter.drawStaticText(QPointF(std::round(area.left() + leftPx + 3), std::round(textTopPx)),
                                   labelOf(profile, drawn[i].slice, static_cast<int>(widthPx) - 5));
    }
}

} // namespace opscope
