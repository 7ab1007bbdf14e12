#pragma once

#include <QColor>

#include <string_view>

namespace opscope {

enum class Theme : std::uint8_t { System, Light, Dark };

/// `light` or `dark`; anything else follows the system.
Theme themeNamed(const QString& name);
void applyTheme(Theme theme);

/// Colours that suit the application's current palette.
namespace colors {

bool isDark();
QColor accent();
QColor mutedText();
QColor rule();
QColor worse();
QColor better();
QColor warning();
/// `amount` of `tint` over the background of views.
QColor tinted(const QColor& tint, double amount);
/// A fill that `onFill` text is readable on. `variation`, from 0 to 1, shifts its lightness a little.
QColor fill(int hueDegrees, double variation = 0.5);
/// The same name always gets the same fill.
QColor fillFor(std::string_view name);
QColor neutralFill();
QColor onFill();

} // namespace colors
} // namespace opscope
