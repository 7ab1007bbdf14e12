#include "views/timeline/slice_colours.h"

#include "widgets/qt_text.h"
#include "widgets/theme.h"

namespace opscope {

SliceColours::Fills SliceColours::fillsOf(const QColor& strong, const QColor& quiet)
{
    return {strong.rgb(), quiet.rgb(), colors::tinted(strong, colors::isDark() ? 0.36 : 0.27).rgb()};
}

void SliceColours::reset(ColourBy by)
{
    m_by = by;
    for (const HueEntry& entry : kHues)
        m_ofHue[static_cast<std::size_t>(entry.hue)] = fillsOf(colors::of(entry.hue), colors::quiet(entry.hue));
    m_dimmedHost = colors::tinted(colors::text(), colors::isDark() ? 0.14 : 0.09).rgb();
    m_ofName.clear();
}

QRgb SliceColours::of(const Timeline& timeline, SliceId slice, Manner manner)
{
    const Profile& profile = timeline.profile();
    const bool isKernel = profile.slices.kind[slice] == SliceKind::Accelerator;
    if (manner == Manner::Dimmed && !isKernel)
        return m_dimmedHost;

    StringId name;
    if (m_by != ColourBy::Work && profile.slices.op[slice])
        name = m_by == ColourBy::Op ? Colouring::opKeyOf(profile, slice) : timeline.colouring->scopeOf(profile, slice);
    if (name && m_ofName.grownTo(name).strong == 0)
        m_ofName[name] = fillsOf(colors::fillFor(profile.strings[name]), colors::fillFor(profile.strings[name]));
    const Hue hue = m_by == ColourBy::Work ? timeline.hueOf(slice) : Hue::Structure;
    const Fills& fills = name ? m_ofName[name] : m_ofHue[static_cast<std::size_t>(hue)];
    if (manner == Manner::Dimmed)
        return fills.dimmed;
    const bool isStrong =
        manner == Manner::Lit || (m_by == ColourBy::Work && (isKernel || timeline.idleGaps->isCulprit(slice)));
    return isStrong ? fills.strong : fills.quiet;
}

QString SliceColours::legendOf(const Timeline& timeline)
{
    QString legend;
    for (const Hue hue : timeline.colouring->huesOfKernels())
        legend += legendEntry(colors::of(hue), muted(toQt(entryOf(hue).name)));
    for (const Hue hue : timeline.colouring->huesOfHost()) {
        if (!timeline.colouring->huesOfKernels().contains(hue))
            legend += legendEntry(colors::quiet(hue), muted(toQt(entryOf(hue).name)));
    }
    return legend;
}

} // namespace opscope
