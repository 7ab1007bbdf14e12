#include "readers/device_file.h"

#include "base/input_limits.h"
#include "readers/bytes/input_file.h"
#include "readers/sources.h"

#include <cstdlib>
#include <filesystem>

namespace opscope {

std::string userDevicesPath()
{
    const char* settings = std::getenv("XDG_CONFIG_HOME");
    const char* home = std::getenv("HOME");
    if (settings != nullptr && settings[0] == '/')
        return std::string(settings) + "/opscope/devices.json";
    return std::string(home != nullptr ? home : "") + "/.config/opscope/devices.json";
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
