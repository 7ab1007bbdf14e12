#pragma once

#include "views/workspace.h"

namespace opscope {

/// Pops up a menu of what can be done with the workspace's selection. The menu is a child of `parent`, and is named
/// `selectionMenu`.
void showSelectionMenu(Workspace& workspace, QWidget* parent, const QPoint& globalPosition);

} // namespace opscope
