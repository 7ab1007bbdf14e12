#pragma once

#include "profile/builder.h"

/// Reads launch configurations, which every producer writes as text.
namespace opscope {

/// Parses `[128, 1, 1]` or `128,1,1`. Returns none unless there are three numbers.
std::optional<LaunchConfig::Dimensions> parseDimensions(std::string_view text);

/// Converts a grid that is counted in threads, as AMD counts it. Each size must fit 32 bits, and no block may be empty.
LaunchConfig::Dimensions gridInBlocks(LaunchConfig::Dimensions threads, const LaunchConfig::Dimensions& block);

/// Interns `config`, or returns none if no GPU could launch its grid and block. Amounts of registers or shared memory
/// that no GPU has are dropped. The checks are needed because TensorFlow 2.2 writes stray memory in all these fields.
LaunchConfigId addLaunchConfig(ProfileBuilder& builder, LaunchConfig config);

/// Parses TensorFlow's and XLA's `regs:32 static_shared:0 dynamic_shared:0 grid:8,1,1 block:256,1,1`, which may follow
/// other words. Returns none unless the text has a grid and a block.
LaunchConfigId parseKernelDetails(ProfileBuilder& builder, std::string_view text);

} // namespace opscope
