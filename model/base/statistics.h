#pragma once

namespace opscope {

/// The value that Student's t stays below with this probability, to six digits.
double criticalT(double freedom, double probability);

} // namespace opscope
