#include "readers/device_file.h"

#include "base/input_limits.h"
#include "base/user_folders.h"
#include "readers/bytes/input_file.h"
#include "readers/sources.h"

#include <filesystem>

namespace opscope {

std::string userDevicesPath()
{
    return userSettingsFolder() + "/devices.json";
}

DeviceTable readDeviceFile(const std::string& path)
{
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
        return {};
    return withFileName(shownName(path), [&] {
        Progress progress;
        InputFile file(path, progress);
        file.decodeAsText();
        return parseDeviceTable(std::string(file.stream().peek(limits::kStringBytes)));
    });
}

} // namespace opscope
