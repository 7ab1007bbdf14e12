#include "widgets/theme.h"

#include "widgets/flat_style.h"

#include <QApplication>
#include <QPalette>
#include <QToolTip>

namespace opscope {
namespace {

std::uint32_t rgbOf(const QColor& color)
{
    return color.rgb() & RGB_MASK;
}

QColor mixed(const QColor& base, const QColor& tint, double amount)
{
    return {mixedRgb(rgbOf(base), rgbOf(tint), amount)};
}

/// Returns the desktop's colour for selections, or opscope's own blue if that is grey or just Qt's default.
QColor accentOfDesktop()
{
    constexpr int kLeastSaturation = 90;
    const QColor qtsOwn(48, 140, 198);
    const QColor highlight = QApplication::palette().color(QPalette::Highlight);
    return highlight == qtsOwn || highlight.hsvSaturation() < kLeastSaturation ? QColor(0x2c66e8) : highlight;
}

QPalette paletteOf(bool dark, const QColor& accent)
{
    const auto pick = [dark](QRgb light, QRgb night) { return QColor(dark ? night : light); };
    const QColor base = pick(0xffffff, 0x1a1c22);
    const QColor selection = mixed(base, accent, dark ? 0.3 : 0.14);
    QPalette palette(pick(0xffffff, 0x2d313a), pick(0xf3f4f7, 0x24272f));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, pick(0x1b2130, 0xe6e8ee));
        palette.setColor(QPalette::Disabled, role, pick(0x9aa0aa, 0x757b86));
    }
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::AlternateBase, pick(0xf7f8fa, 0x202329));
    palette.setColor(QPalette::ToolTipBase, pick(0xffffff, 0x2d313a));
    palette.setColor(QPalette::Highlight, selection);
    // A selected row has the background that is nearest to the text, so what can be read there can be read anywhere.
    palette.setColor(QPalette::PlaceholderText, colors::readable(pick(0x586174, 0xa3abba), selection));
    palette.setColor(QPalette::Disabled, QPalette::PlaceholderText, pick(0x9aa0aa, 0x757b86));
    palette.setColor(QPalette::Link,
                     colors::readable(colors::readable(accent, selection), palette.color(QPalette::Button)));
    return palette;
}

QColor inkOf(QRgb light, QRgb night)
{
    return colors::readable(QColor(colors::isDark() ? night : light),
                            QApplication::palette().color(QPalette::Highlight));
}

} // namespace

Theme themeNamed(const QString& name)
{
    if (name == "light")
        return Theme::Light;
    if (name == "dark")
        return Theme::Dark;
    return Theme::System;
}

void applyTheme(Theme theme)
{
    // Qt 6.4 cannot say which scheme or accent the desktop uses, but the palette it starts with shows them.
    static const bool desktopIsDark = colors::isDark();
    static const QColor accent = accentOfDesktop();
    if (dynamic_cast<FlatStyle*>(QApplication::style()) == nullptr)
        QApplication::setStyle(new FlatStyle);
    const QPalette palette = paletteOf(theme == Theme::System ? desktopIsDark : theme == Theme::Dark, accent);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

namespace colors {

bool isDark()
{
    return panel().lightness() < 128;
}

QColor text()
{
    return QApplication::palette().color(QPalette::Text);
}

QColor mutedText()
{
    return QApplication::palette().color(QPalette::PlaceholderText);
}

QColor accent()
{
    return QApplication::palette().color(QPalette::Link);
}

QColor worse()
{
    return inkOf(0xb9262b, 0xff8f87);
}

QColor better()
{
    return inkOf(0x0f7245, 0x62d39b);
}

QColor warning()
{
    return inkOf(0x8a5a00, 0xf0b040);
}

QColor background()
{
    return QApplication::palette().color(QPalette::Base);
}

QColor panel()
{
    return QApplication::palette().color(QPalette::Window);
}

QColor rule()
{
    return tinted(text(), isDark() ? 0.16 : 0.13);
}

QColor tinted(const QColor& tint, double amount)
{
    return mixed(background(), tint, amount);
}

QColor of(Hue hue)
{
    return {entryOf(hue).rgb};
}

QColor quiet(Hue hue)
{
    return tinted(of(hue), isDark() ? 0.42 : 0.3);
}

QColor amount()
{
    return tinted(accent(), isDark() ? 0.7 : 0.52);
}

QColor neutralFill()
{
    return isDark() ? QColor(0x474c56) : QColor(0xd5d9e0);
}

QColor fillFor(std::string_view name)
{
    // The hash is FNV-1a, since the standard hashes may change between processes or versions.
    std::uint32_t hash = 2166136261U;
    for (const char c : name.substr(0, 256))
        hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    const auto hueDegrees = static_cast<int>((hash >> 8) % 360);
    const int shift = static_cast<int>(hash >> 24) * 24 / 255 - 12;
    return isDark() ? QColor::fromHsl(hueDegrees, 105, 92 + shift) : QColor::fromHsl(hueDegrees, 150, 184 + shift);
}

QColor labelOn(const QColor& fill)
{
    return {labelRgbOn(rgbOf(fill))};
}

QColor readable(const QColor& ink, const QColor& fill)
{
    return {readableRgb(rgbOf(ink), rgbOf(fill))};
}

} // namespace colors
} // namespace opscope
