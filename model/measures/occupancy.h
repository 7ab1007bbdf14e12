#pragma once

#include "profile/ranks.h"
#include "profile/side_tables.h"

namespace opscope {

/// Returns the share of an NVIDIA GPU's resident threads that a launch can fill, from 0 to 1. docs/kernels.md gives
/// the formula. The result is none for another maker's GPU, if anything that the formula needs is unknown, or if the
/// launch could not have run.
std::optional<double> occupancy(const LaunchConfig& config, const Gpu& gpu);

} // namespace opscope
