#pragma once

#include <QColor>

#include <string_view>

namespace opscope {

enum class Theme : std::uint8_t { System, Light, Dark };

/// Returns the theme named `light` or `dark`. Any other name gives the system's theme.
Theme themeNamed(const QString& name);
void applyTheme(Theme theme);

/// These colours suit the application's current palette.
namespace colors {

bool isDark();
QColor accent();
QColor mutedText();
QColor rule();
QColor worse();
QColor better();
QColor warning();
/// Returns the background of views mixed with `amount` of `tint`, from 0 to 1.
QColor tinted(const QColor& tint, double amount);
/// Returns a fill on which text in `onFill` is readable. `variation`, from 0 to 1, shifts its lightness a little.
QColor fill(int hueDegrees, double variation = 0.5);
/// Returns a fill for `name`. The same name always gets the same fill.
QColor fillFor(std::string_view name);
QColor neutralFill();
QColor onFill();

} // namespace colors
} // namespace opscope
