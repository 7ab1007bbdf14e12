#pragma once

#include "diagnosis/summary.h"

namespace opscope {

inline constexpr std::string_view kOutOfMemoryKind = "out_of_memory";

/// The findings about memory, over the whole recording. They need no times and no replay. Each kind is reported for the
/// fullest pool that has it. Throws `Cancelled`.
std::vector<Finding> findMemoryProblems(const ProfileIndex& index, const Progress& progress);

} // namespace opscope
