// These functions choose and word the figures that the summary shows large.
#pragma once

#include "diagnosis/sections.h"

namespace opscope {

/// Returns the step, how busy the accelerators are, their share of the peak rate and the peak of memory, as far as
/// those are known.
KeyFigures keyFiguresOf(const Summary& summary);
/// Returns the step now, its change, and the saving that was predicted. The summary must be of a comparison.
KeyFigures keyChangesOf(const Summary& summary);

FindingCard cardOf(const Summary& summary, const Finding& finding);

/// Returns the share of their time in which the accelerators do any work, or none if there are no accelerators.
std::optional<double> busyShareOf(const Summary& summary);

} // namespace opscope
