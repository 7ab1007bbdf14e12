#pragma once

#include <string>

/// Says where opscope keeps files for its user. The folders may not exist yet.
namespace opscope {

/// Returns the folder of what the user sets: the settings and the device table.
std::string userSettingsFolder();
/// Returns the folder of what opscope remembers by itself: workspaces and the prompt's history.
std::string userStateFolder();

} // namespace opscope
