#pragma once

#include "base/inputs.h"
#include "base/progress.h"
#include "profile/profile.h"
#include "readers/read_settings.h"

#include <memory>

namespace opscope {

/// Recognises each file by its content and reads them all as one profile. Throws `FileError`, whose message names
/// the file and the cause, also when memory runs out; `SeveralRecordings`; and `Cancelled`.
std::shared_ptr<const Profile> loadProfile(const Inputs& inputs, Progress& progress, const ReadSettings& settings = {});

/// Reads `bytes` as if they were the one file `name`.
std::shared_ptr<const Profile> loadBytes(std::string_view bytes, const std::string& name,
                                         const ReadSettings& settings = {});

} // namespace opscope
