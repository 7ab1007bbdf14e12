#pragma once

#include <string>

namespace opscope::html {

/// Returns the report's style sheet. It has a class for each hue, which `classOf` in markup.h names.
std::string styleSheet();

} // namespace opscope::html
