#pragma once

#include "base/hues.h"

#include <QColor>

#include <string_view>

namespace opscope {

enum class Theme : std::uint8_t { System, Light, Dark };

/// Returns the theme named `light` or `dark`. Any other name gives the system's theme.
Theme themeNamed(const QString& name);
void applyTheme(Theme theme);

/// These colours suit the application's current palette. Those for text can be read on all of its backgrounds.
namespace colors {

bool isDark();
QColor text();
QColor mutedText();
/// The accent marks links, the focus and the selection. It has the desktop's hue.
QColor accent();
QColor worse();
QColor better();
QColor warning();

/// Tables and charts lie on the background, and toolbars on the panel.
QColor background();
QColor panel();
QColor rule();
/// Returns the background mixed with `amount` of `tint`, from 0 to 1.
QColor tinted(const QColor& tint, double amount);

/// Returns the fill of a kind of work. Work that is not the point has the quiet fill.
QColor of(Hue hue);
QColor quiet(Hue hue);
/// Returns the fill of a bar that shows how much there is of something that is no kind of work.
QColor amount();
QColor neutralFill();
/// Returns a fill for `name`. The same name always gets the same fill.
QColor fillFor(std::string_view name);

QColor labelOn(const QColor& fill);
/// Returns `ink`, made darker or lighter if it could not be read on `fill`.
QColor readable(const QColor& ink, const QColor& fill);

} // namespace colors
} // namespace opscope
