#pragma once

#include "views/workspace.h"

class QWidget;

namespace opscope {

/// The widgets that show one summary, which must outlive them.
QWidget* newSummarySheet(Workspace& workspace, const Summary& summary);

} // namespace opscope
