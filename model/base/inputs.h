#pragma once

#include <string>
#include <vector>

namespace opscope {

/// Files and folders that make up one recording.
struct Inputs {
    /// RunMetadata files among these become steps in natural name order.
    std::vector<std::string> paths;
    /// RunMetadata files that become steps in just this order.
    std::vector<std::string> orderedRunMetadata;

    bool empty() const { return paths.empty() && orderedRunMetadata.empty(); }
    bool operator==(const Inputs&) const = default;
};

} // namespace opscope
