// The window's one set of spacings and type sizes.
#pragma once

#include <QFont>

namespace opscope {

inline constexpr int kTightPx = 4;
inline constexpr int kSnugPx = 8;
inline constexpr int kLoosePx = 16;
inline constexpr int kMarginOfPagePx = 24;
inline constexpr int kCornerPx = 5;

enum class TextStyle : std::uint8_t { Body, Small, Strong, Figure, Headline, Code };

/// Returns the desktop's font in this style.
QFont fontOf(TextStyle style);

} // namespace opscope
