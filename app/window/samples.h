#pragma once

#include "views/welcome_page.h"

namespace opscope {

/// Returns the samples that are found beside the program, whether it is installed or in its build folder.
QList<WelcomePage::Entry> bundledSamples();

} // namespace opscope
