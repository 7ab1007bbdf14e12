#pragma once

#include "selection/selection_facts.h"

#include <QString>

namespace opscope {

/// Returns the details that have no widgets of their own, as rich text.
/// Its links are `op:N`, `run:N` for a slice, `frame:N`, `scope:0` and `peak:0`.
QString detailsText(const SelectionFacts& facts);

} // namespace opscope
