#pragma once

#include "profile/ids.h"

#include <span>
#include <vector>

namespace opscope {

/// Describes a stretch of a sequence that consists of one pattern several times over.
struct RepeatingRun {
    std::size_t first = 0;
    std::size_t period = 0;
    std::size_t turns = 0;

    std::size_t length() const { return period * turns; }
};

/// Returns the few runs that cover most of a replay's kernels, in their order. They do not overlap. A forward and a
/// backward pass each have one, and its pattern is a layer.
std::vector<RepeatingRun> findRepeatingRuns(std::span<const StringId> kernelNames);

} // namespace opscope
