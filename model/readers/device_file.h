#pragma once

#include "costs/device_table.h"

namespace opscope {

/// Where the user's own device table is kept: `opscope/devices.json` in the folder for settings.
std::string userDevicesPath();

/// A file that does not exist is an empty table. Throws `FileError`, naming the file and the cause.
DeviceTable readDeviceFile(const std::string& path);

} // namespace opscope
