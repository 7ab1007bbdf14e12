#pragma once

#include "selection/selection_facts.h"

#include <QString>

namespace opscope {

/// Rich text. Links are `op:N`, `run:N`, `frame:N` and `peak:`; pictures are named `lengths` and `steps`.
QString detailsText(const SelectionFacts& facts);

} // namespace opscope
