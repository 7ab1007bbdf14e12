#pragma once

#include "costs/device_table.h"

namespace opscope {

/// Makes the file's folder if need be. Throws `FileError`.
void writeDeviceFile(const DeviceTable& table, const std::string& path);

} // namespace opscope
