#pragma once

#include "diagnosis/finding.h"

namespace opscope {

class Inspection;

/// Runs all rules, and puts their findings in the order in which to act on them. Throws `Cancelled`.
Plan makePlan(Inspection& inspection);

} // namespace opscope
