#pragma once

#include "diagnosis/summary.h"

namespace opscope::html {

/// Renders the summary's sections as elements of a page that has the style of style.h.
std::string summaryOf(const Summary& summary);

} // namespace opscope::html
