#pragma once

#include "timeline/timeline.h"

namespace opscope::html {

/// Returns a heading and inline SVG of the interval that the timeline opens on, with the main lanes of its first rank.
/// The size follows the picture's pixels, and not the number of slices. The result is empty if there are no slices.
std::string pictureOf(const Timeline& timeline);

} // namespace opscope::html
