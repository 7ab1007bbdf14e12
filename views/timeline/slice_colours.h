#pragma once

#include "timeline/timeline.h"

#include <QColor>

namespace opscope {

/// Gives each slice its fill, and remembers those that it has worked out.
class SliceColours {
public:
    /// While some slices are lit, the others are dimmed. Otherwise all are plain.
    enum class Manner : std::uint8_t { Plain, Dimmed, Lit };

    /// Chooses what the fills go by, and forgets those that were worked out. Call it after a change of profile or
    /// palette too.
    void reset(ColourBy by);
    ColourBy by() const { return m_by; }
    QRgb of(const Timeline& timeline, SliceId slice, Manner manner = Manner::Plain);

    /// Returns rich text that names the fill of each class of kernel that the recording has.
    static QString legendOf(const Timeline& timeline);

private:
    struct Fills {
        QRgb strong = 0;
        QRgb quiet = 0;
        QRgb dimmed = 0;
    };

    static Fills fillsOf(const QColor& strong, const QColor& quiet);

    ColourBy m_by = ColourBy::Work;
    std::array<Fills, kHues.size()> m_ofHue;
    Column<StringId, Fills> m_ofName;
    QRgb m_dimmedHost = 0;
};

} // namespace opscope
