#pragma once

#include <memory>
#include <vector>

namespace opscope {

struct DeviceEntry;

/// Holds what the user says about the limits of devices.
struct PeakChoice {
    /// The peak for every type of number. If `teraflops` or `gbPerSecond` is 0, the device tables decide that limit.
    double teraflops = 0;
    double gbPerSecond = 0;
    /// The user's own device table, or null if there is none.
    std::shared_ptr<const std::vector<DeviceEntry>> devices;

    bool operator==(const PeakChoice&) const = default;
};

} // namespace opscope
