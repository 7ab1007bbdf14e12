#pragma once

#include "base/number_types.h"

#include <string>
#include <vector>

/// What devices can do at best. The built-in table is resources/devices.json; docs/roofline.md gives its format.
namespace opscope {

/// Dense rates of one device as a trace sees it. An unknown one is 0.
struct Peaks {
    std::array<double, kNumberTypeNames.size()> teraflops{};
    double gbPerSecond = 0;

    double& operator[](NumberType type) { return teraflops[static_cast<std::size_t>(type)]; }
    double operator[](NumberType type) const { return teraflops[static_cast<std::size_t>(type)]; }
    /// Takes each figure that `other` knows.
    void overrideWith(const Peaks& other);
    bool operator==(const Peaks&) const = default;
};

struct DeviceEntry {
    std::string name;
    /// A regex that is sought in the name that the recording gives its GPU.
    std::string match;
    /// Where one of these is not 0, the GPU must have it too. That tells a slice of a GPU from the whole.
    std::int64_t multiprocessors = 0;
    double memoryGib = 0;
    Peaks peaks;
    /// Where the figures come from, as JSON; may be empty.
    std::string sources;
};

/// The first entry that fits a GPU describes it.
using DeviceTable = std::vector<DeviceEntry>;

/// `json` is UTF-8. Throws `FileError` with the cause.
DeviceTable parseDeviceTable(std::string_view json);
const DeviceTable& builtInDevices();

} // namespace opscope
