#pragma once

#include "readers/xspace/xspace_lines.h"

namespace opscope {

/// Fills in the roles, launches, causes and steps that the stats of an XSpace state, and marks its Python frames.
void findXSpaceRelations(Events& events, const XSpaceLines& lines, SliceRelations& relations);

} // namespace opscope
