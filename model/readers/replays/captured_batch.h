#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace opscope {

/// Says what a server has captured a set of graphs for.
struct CapturedBatch {
    /// The mode, such as `FULL` or `PIECEWISE`, is empty if it is not stated. Each has sizes of its own.
    std::string mode;
    std::int64_t tokens = 0;

    auto operator<=>(const CapturedBatch&) const = default;
};

/// Says whether a server that has captured `all` pads a step to `batch`. That is the smallest in its mode that is large
/// enough.
inline bool isPaddedTo(const CapturedBatch& batch, std::int64_t stepTokens, const std::set<CapturedBatch>& all)
{
    const auto smallest = all.lower_bound({batch.mode, stepTokens});
    return smallest != all.end() && *smallest == batch;
}

} // namespace opscope
