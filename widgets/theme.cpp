#include "widgets/theme.h"

#include <QApplication>
#include <QComboBox>
#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolTip>

namespace opscope {
namespace {

QPalette paletteOf(bool dark)
{
    const auto pick = [dark](QRgb light, QRgb night) { return QColor(dark ? night : light); };
    QPalette palette(pick(0xf6f7f9, 0x363a42), pick(0xf1f2f5, 0x2a2d33));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, pick(0x1d2129, 0xe4e6ea));
        palette.setColor(QPalette::Disabled, role, pick(0x9aa0aa, 0x757b86));
    }
    palette.setColor(QPalette::Base, pick(0xffffff, 0x1e2025));
    palette.setColor(QPalette::AlternateBase, pick(0xf7f8fa, 0x23262b));
    palette.setColor(QPalette::ToolTipBase, pick(0xffffff, 0x363a42));
    palette.setColor(QPalette::PlaceholderText, pick(0x7d8490, 0x8b919c));
    palette.setColor(QPalette::Highlight, pick(0x2f6fd0, 0x3565ad));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, pick(0x1f5fc0, 0x82b4ff));
    return palette;
}

class Style : public QProxyStyle {
public:
    Style() : QProxyStyle("fusion") {}

    /// Gives a long combo box a list that scrolls. Fusion would open it as a menu, for which it measures every entry.
    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override
    {
        constexpr int kMostMenuEntries = 40;
        const auto* box = hint == SH_ComboBox_Popup ? qobject_cast<const QComboBox*>(widget) : nullptr;
        if (box != nullptr && box->count() > kMostMenuEntries)
            return 0;
        return QProxyStyle::styleHint(hint, option, widget, data);
    }

    /// Gives check boxes a lighter outline in the dark theme. Fusion's own is darker than the window, and cannot be
    /// seen there.
    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override
    {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element != PE_IndicatorCheckBox || !colors::isDark())
            return;
        painter->save();
        painter->setPen(colors::mutedText());
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }
};

QColor mixed(const QColor& base, const QColor& tint, double amount)
{
    const auto mix = [&](int a, int b) { return qRound(a + (b - a) * amount); };
    return {mix(base.red(), tint.red()), mix(base.green(), tint.green()), mix(base.blue(), tint.blue())};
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
    // Qt 6.4 cannot say which scheme the desktop uses, but the palette it starts with shows it.
    static const bool desktopIsDark = colors::isDark();
    if (dynamic_cast<Style*>(QApplication::style()) == nullptr)
        QApplication::setStyle(new Style);
    const QPalette palette = paletteOf(theme == Theme::System ? desktopIsDark : theme == Theme::Dark);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

namespace colors {

bool isDark()
{
    return QApplication::palette().color(QPalette::Window).lightness() < 128;
}

QColor accent()
{
    return QApplication::palette().color(QPalette::Link);
}

QColor mutedText()
{
    return tinted(QApplication::palette().color(QPalette::Text), 0.64);
}

QColor rule()
{
    return tinted(QApplication::palette().color(QPalette::Text), 0.14);
}

QColor worse()
{
    return isDark() ? QColor(0xff8a80) : QColor(0xc62828);
}

QColor better()
{
    return isDark() ? QColor(0x6fd3a0) : QColor(0x15794a);
}

QColor warning()
{
    return isDark() ? QColor(0xf0b040) : QColor(0xc77700);
}

QColor tinted(const QColor& tint, double amount)
{
    return mixed(QApplication::palette().color(QPalette::Base), tint, amount);
}

QColor fill(int hueDegrees, double variation)
{
    const int shift = qRound(24 * (variation - 0.5));
    return isDark() ? QColor::fromHsl(hueDegrees, 105, 92 + shift) : QColor::fromHsl(hueDegrees, 150, 184 + shift);
}

QColor fillFor(std::string_view name)
{
    // The hash is FNV-1a, since the standard hashes may change between processes or versions.
    std::uint32_t hash = 2166136261U;
    for (const char c : name.substr(0, 256))
        hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    return fill(static_cast<int>((hash >> 8) % 360), (hash >> 24) / 255.0);
}

QColor neutralFill()
{
    return isDark() ? QColor(0x474c56) : QColor(0xd5d9e0);
}

QColor onFill()
{
    return isDark() ? QColor(0xf4f5f7) : QColor(0x14171c);
}

} // namespace colors
} // namespace opscope
