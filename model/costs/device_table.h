#pragma once

#include "base/number_types.h"

#include <string>
#include <vector>

/// A device table says what devices can do at best. The built-in table is resources/devices.json, and docs/roofline.md
/// gives its format.
namespace opscope {

/// Holds the peak dense rates of one device as a trace sees it. An unknown rate is 0.
struct Peaks {
    std::array<double, kNumberTypeNames.size()> teraflops{};
    double gbPerSecond = 0;

    double& operator[](NumberType type) { return teraflops[static_cast<std::size_t>(type)]; }
    double operator[](NumberType type) const { return teraflops[static_cast<std::size_t>(type)]; }
    /// Replaces each rate that `other` knows by the one in `other`.
    void overrideWith(const Peaks& other);
    bool operator==(const Peaks&) const = default;
};

struct DeviceEntry {
    std::string name;
    /// A regex that is sought in the name that the recording gives its GPU.
    std::string match;
    /// Where `multiprocessors` or `memoryGib` is not 0, the GPU must match it too. That tells a partition of a GPU from
    /// the whole.
    std::int64_t multiprocessors = 0;
    double memoryGib = 0;
    Peaks peaks;
    /// The sources of the rates, as JSON. It is empty if the entry names none.
    std::string sources;
};

/// The first entry that fits a GPU describes it.
using DeviceTable = std::vector<DeviceEntry>;

/// Parses a device table from UTF-8 JSON. Throws `FileError` with the cause.
DeviceTable parseDeviceTable(std::string_view json);
const DeviceTable& builtInDevices();

} // namespace opscope
