#pragma once

#include "views/workspace.h"

class QWidget;

namespace opscope {

/// Returns a new widget that shows `summary`, which must outlive it.
QWidget* newSummarySheet(Workspace& workspace, const Summary& summary);

} // namespace opscope
