#pragma once

#include "measures/measures.h"

/// Turns a set of runs into the value of a measure.
namespace opscope {

/// None if no run has a value. A sum is over all of `runs`, whatever their steps. It is not for `Combine::Typical`.
std::optional<double> combine(const Measure& measure, const Profile& profile, std::span<const RunId> runs);

/// The maximum, the median or the 99th percentile of at least one value. It reorders them.
double orderStatistic(Combine which, std::vector<double>& values);

/// The first of the runs of the kernel and launch configuration with the most time; none if there is no kernel.
RunId typicalKernel(const Profile& profile, std::span<const RunId> runs);

} // namespace opscope
