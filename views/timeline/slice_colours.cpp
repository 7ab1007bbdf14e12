#include "views/timeline/slice_colours.h"

#include "measures/kernels.h"
#include "widgets/qt_text.h"
#include "widgets/theme.h"

namespace opscope {
namespace {

/// Each class of kernel has a hue, in degrees. Collectives and copies have the hues that the Summary gives them.
constexpr auto kClassHues = std::to_array<std::pair<std::string_view, int>>({{"matmul", 210},
                                                                             {"convolution", 250},
                                                                             {"attention", 170},
                                                                             {"normalisation", 120},
                                                                             {"elementwise", 70},
                                                                             {"reduction", 0},
                                                                             {"collective", 290},
                                                                             {"copy", 40},
                                                                             {"other", 330}});

} // namespace

void SliceColours::reset(ColourBy by)
{
    m_by = by;
    m_frameColor = colors::tinted(colors::fill(215), 0.45).rgb();
    m_otherColor = colors::neutralFill().rgb();
    m_colors.clear();
}

template <class Choose>
QRgb SliceColours::remembered(StringId key, Choose choose)
{
    if (!key)
        return m_otherColor;
    QRgb& color = m_colors.grownTo(key);
    if (color == 0)
        color = choose().rgb();
    return color;
}

QRgb SliceColours::of(const Timeline& timeline, SliceId slice)
{
    const Profile& profile = timeline.profile();
    if (!profile.slices.op[slice])
        return profile.slices.kind[slice] == SliceKind::PythonFrame ? m_frameColor : m_otherColor;
    if (m_by != ColourBy::KernelClass) {
        const StringId key =
            m_by == ColourBy::Op ? Colouring::opKeyOf(profile, slice) : timeline.colouring.scopeOf(profile, slice);
        return remembered(key, [&] { return colors::fillFor(profile.strings[key]); });
    }
    if (profile.slices.kind[slice] != SliceKind::Accelerator)
        return m_otherColor;
    return remembered(profile.kernelNameOf(slice), [&] {
        const auto found =
            std::ranges::find(kClassHues, kernelClassOf(profile, slice), &decltype(kClassHues)::value_type::first);
        return found == kClassHues.end() ? colors::neutralFill() : colors::fill(found->second);
    });
}

QString SliceColours::classLegend()
{
    QString legend;
    for (const auto& [name, hue] : kClassHues)
        legend += legendEntry(colors::fill(hue), muted(toQt(name)));
    return legend;
}

} // namespace opscope
