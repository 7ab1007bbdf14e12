#pragma once

#include <QIcon>

namespace opscope {

enum class Glyph : std::uint8_t { Back, Forward, Open, Record, Compare, Close };

/// Returns one of opscope's own icons. It is drawn when it is shown, so it is sharp at any scale and follows the theme.
QIcon iconOf(Glyph glyph);

} // namespace opscope
