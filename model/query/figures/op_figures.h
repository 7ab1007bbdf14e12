#pragma once

#include "costs/peak_choice.h"
#include "measures/figure_table.h"
#include "profile/profile_index.h"
#include "steps/period.h"

namespace opscope {

/// Returns each op's figures in the period. Those of the last two periods are kept, since filters change far more often
/// than the step does. Flops that are too many for the peaks are left out.
std::shared_ptr<const FigureTable<OpId>> opFiguresOf(const ProfileIndex& index, const Period& period,
                                                     const PeakChoice& peaks);

/// Says whether any op has the figure in any step. A figure that none has was not recorded, which is not the same as 0.
bool recordsFigure(const ProfileIndex& index, Figure figure);

} // namespace opscope
