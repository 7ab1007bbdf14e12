#pragma once

#include <memory>
#include <vector>

namespace opscope {

struct DeviceEntry;

/// What the user says about the limits of devices.
struct PeakChoice {
    /// For every type of number; 0 leaves it to the tables, as it does for the next.
    double teraflops = 0;
    double gbPerSecond = 0;
    /// The user's own device table; may be null.
    std::shared_ptr<const std::vector<DeviceEntry>> devices;

    bool operator==(const PeakChoice&) const = default;
};

} // namespace opscope
