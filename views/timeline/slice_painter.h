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
    /// Lit slices cover only themselves, and leave the dimmed row beneath them to be seen.
    using Manner = SliceColours::Manner;

    /// Forgets colours and labels, after a change of profile, font or palette.
    void reset(const QFont& font);
    const QFont& font() const { return m_font; }
    void colourBy(ColourBy by) { m_colours.reset(by); }

    /// Paints `row` into `area`, whose left edge is the origin of `scale`. Appends the blocks that it drew to `drawn`.
    void paint(QPainter& painter, const Timeline& timeline, const SliceRow& row, const TimeScale& scale,
               const QRectF& area, Manner manner, std::vector<Block>& drawn);

private:
    const QStaticText& labelOf(const Profile& profile, SliceId slice, int widthPx);

    QRgb inkOn(QRgb fill, Manner manner);

    QFont m_font;
    QRgb m_background = 0;
    SliceColours m_colours;
    QHash<std::pair<std::uint64_t, int>, QStaticText> m_labels;
    QHash<std::pair<QRgb, bool>, QRgb> m_inks;
    QImage m_strip;
};

} // namespace opscope
