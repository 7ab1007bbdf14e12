#pragma once

#include "costs/device_table.h"

namespace opscope {

/// Writes the device table as JSON, and makes the file's folder if need be. Throws `FileError`.
void writeDeviceFile(const DeviceTable& table, const std::string& path);

} // namespace opscope
