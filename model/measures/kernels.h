#pragma once

#include "profile/profile.h"

/// These functions describe one slice on an accelerator. An answer is none, or empty, if the recording does not tell.
namespace opscope {

/// Returns `matmul`, `convolution`, `attention`, `normalisation`, `elementwise`, `reduction`, `collective`, `copy` or
/// `other`.
std::string_view kernelClassOf(const Profile& profile, SliceId slice);

/// Returns the time from the end of the launch call to the start of the kernel. It is 0 for a kernel that starts before
/// its call returns.
std::optional<Ticks> launchDelayOf(const Profile& profile, SliceId slice);

/// Returns the kernel's launch configuration, or null if it was not recorded.
const LaunchConfig* launchConfigOf(const Profile& profile, SliceId slice);

/// Returns the dimensions as text, such as `128x2x1`.
std::string describeDimensions(const LaunchConfig::Dimensions& dimensions);

/// Returns the share of the GPU's resident threads that the launch can fill, from 0 to 1. It is computed from the
/// launch and the GPU's limits, since PyTorch's own figure is 0 for any kernel with more than 48 KiB of shared memory.
std::optional<double> occupancyOf(const Profile& profile, SliceId slice);

/// Returns how many bytes a copy moved or filled.
std::optional<std::int64_t> copiedBytesOf(const Profile& profile, SliceId slice);

} // namespace opscope
