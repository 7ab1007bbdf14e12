#pragma once

#include "costs/device_table.h"

namespace opscope {

/// Returns the path of the user's own device table, which is `opscope/devices.json` in the folder for settings.
std::string userDevicesPath();

/// Reads a device table, which is empty if the file does not exist. Throws `FileError`, naming the file and the cause.
DeviceTable readDeviceFile(const std::string& path);

} // namespace opscope
