#pragma once

#include "profile/builder.h"

/// Reads launch configurations, which every producer writes as text.
namespace opscope {

/// From `[128, 1, 1]` or `128,1,1`. None unless there are three numbers.
std::optional<LaunchConfig::Dimensions> parseDimensions(std::string_view text);

/// Interns `config`, or gives none if no GPU could launch its grid and block. Registers or shared memory that no GPU
/// has are dropped. TensorFlow 2.2 wrote stray memory in all of these.
LaunchConfigId addLaunchConfig(ProfileBuilder& builder, LaunchConfig config);

/// From TensorFlow's and XLA's `regs:32 static_shared:0 dynamic_shared:0 grid:8,1,1 block:256,1,1`, which may follow
/// other words. None if the text has no grid and block.
LaunchConfigId parseKernelDetails(ProfileBuilder& builder, std::string_view text);

} // namespace opscope
