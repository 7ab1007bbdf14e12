#pragma once

#include "base/progress.h"
#include "profile/profile.h"
#include "readers/read_settings.h"

#include <memory>

namespace opscope {

/// Files and folders that make up one recording.
struct Inputs {
    /// RunMetadata files among these become steps in natural name order.
    std::vector<std::string> paths;
    /// RunMetadata files that become steps in just this order.
    std::vector<std::string> orderedRuns;

    bool empty() const { return paths.empty() && orderedRuns.empty(); }
    bool operator==(const Inputs&) const = default;
};

/// Recognises each file by its content and reads them all as one profile. Throws `FileError`, whose message names
/// the file and the cause, also when memory runs out; `SeveralRecordings`; and `Cancelled`.
std::shared_ptr<const Profile> loadProfile(const Inputs& inputs, Progress& progress, const ReadSettings& settings = {});

/// Reads `bytes` as if they were the one file `name`.
std::shared_ptr<const Profile> loadBytes(std::string_view bytes, const std::string& name,
                                         const ReadSettings& settings = {});

} // namespace opscope
