#pragma once

#include <string>
#include <vector>

namespace opscope {

/// The files and folders that make up one recording.
struct Inputs {
    /// The paths of the files and folders. RunMetadata files among them become steps in natural name order.
    std::vector<std::string> paths;
    /// The paths of RunMetadata files that become steps in exactly this order.
    std::vector<std::string> orderedRunMetadata;

    bool empty() const { return paths.empty() && orderedRunMetadata.empty(); }
    bool operator==(const Inputs&) const = default;
};

} // namespace opscope
