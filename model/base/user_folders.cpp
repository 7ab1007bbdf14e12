#include "base/user_folders.h"

#include <cstdlib>

namespace opscope {
namespace {

#ifdef __APPLE__
constexpr const char* kSettingsInHome = "Library/Application Support";
constexpr const char* kStateInHome = kSettingsInHome;
#else
constexpr const char* kSettingsInHome = ".config";
constexpr const char* kStateInHome = ".local/state";
#endif

std::string userFolder(const char* variable, const char* usualPlaceInHome)
{
    // The XDG specification says to ignore a value that is empty or not absolute.
    if (const char* chosen = std::getenv(variable); chosen != nullptr && chosen[0] == '/')
        return std::string(chosen) + "/opscope";
    const char* home = std::getenv("HOME");
    return std::string(home != nullptr ? home : "") + "/" + usualPlaceInHome + "/opscope";
}

} // namespace

std::string userSettingsFolder()
{
    return userFolder("XDG_CONFIG_HOME", kSettingsInHome);
}

std::string userStateFolder()
{
    return userFolder("XDG_STATE_HOME", kStateInHome);
}

} // namespace opscope
