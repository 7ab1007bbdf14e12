#pragma once

#include "views/timeline/slice_colours.h"
#include <QFont>
#include <QHash>
#include <QImage>
#include <QStaticText>

class QPainter;

namespace opscope {

/// Paints rows of slices. However many slices a row has, it costs one strip of pixels and the labels that fit.
class SlicePainter {
public:
    /// An overlay covers only its own slices, and leaves the dimmed row beneath it to be seen.
    enum class Manner : std::uint8_t { Plain, Dimmed, Overlay };

    /// Forgets colours and labels, after a change of profile, font or palette.
    void reset(const QFont& font);
    const QFont& font() const { return m_font; }
    void colourBy(ColourBy by) { m_colours.reset(by); }

    /// Paints `row` into `area`, whose left edge is the origin of `scale`. Appends the blocks that it drew to `drawn`.
    void paint(QPainter& painter, const Timeline& timeline, const SliceRow& row, const TimeScale& scale,
               const QRectF& area, Manner manner, std::vector<Block>& drawn);

private:
    const QStaticText& labelOf(const Profile& profile, SliceId slice, int widthPx);

    QFont m_font;
    QRgb m_background = 0;
    SliceColours m_colours;
    QHash<std::pair<std::uint64_t, int>, QStaticText> m_labels;
    QImage m_strip;
};

} // namespace opscope
