#pragma once

#include "diagnosis/findings/inspection.h"

namespace opscope {

/// Returns the finding that accelerators have unequal work, or none if they do not. Work can only be shared out, so the
/// saving is what the job would gain if each accelerator had the mean work of all.
std::optional<Finding> imbalanceOf(const Inspection& inspection);

} // namespace opscope
