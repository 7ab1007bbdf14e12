#pragma once

#include "timeline/timeline.h"

#include <QColor>

namespace opscope {

/// Gives each slice its fill, and remembers those that it has worked out.
class SliceColours {
public:
    /// Chooses what the fills go by, and forgets those that were worked out. Call it after a change of profile or
    /// palette too.
    void reset(ColourBy by);
    ColourBy by() const { return m_by; }
    QRgb of(const Timeline& timeline, SliceId slice);

    /// Returns rich text that names the fill of each class of kernel.
    static QString classLegend();

private:
    template <class Choose>
    QRgb remembered(StringId key, Choose choose);

    ColourBy m_by = ColourBy::Op;
    QRgb m_frameColor = 0;
    QRgb m_otherColor = 0;
    Column<StringId, QRgb> m_colors;
};

} // namespace opscope
