#pragma once

#include "selection/selection_facts.h"

namespace opscope {

/// Adds what Details leads with: the heading, the place, the calls and the key figures. The other facts must be there
/// already. Throws `Cancelled`.
void addKeyFacts(SelectionFacts& facts, const Question& question, const Progress& progress);

} // namespace opscope
