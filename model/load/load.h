#pragma once

#include "base/inputs.h"
#include "base/progress.h"
#include "profile/digest.h"
#include "profile/profile.h"
#include "readers/read_settings.h"
#include "readers/sources.h"

#include <memory>

namespace opscope {

/// Recognises each file by its content and reads them all as one profile. Throws `SeveralRecordings`, `Cancelled` and
/// `FileError`. The message of a `FileError` names the file and the cause, which may be that memory ran out.
std::shared_ptr<const Profile> loadProfile(const Inputs& inputs, Progress& progress, const ReadSettings& settings = {});

/// Loads as `loadProfile` does, from files that `sourcesOf` has already found.
std::shared_ptr<const Profile> loadSources(std::vector<Source> sources, Progress& progress,
                                           const ReadSettings& settings = {});

/// Loads one of many files that are each loaded on their own, and throws as `loadProfile` does. If the file is in an
/// archive, `members` opens it.
std::shared_ptr<const Profile> loadSource(Source source, MemberReader& members, Progress& progress,
                                          const ReadSettings& settings);

/// Returns a reduced job made of these digests, which were read from `files`.
std::shared_ptr<const Profile> loadDigests(std::vector<RankDigest> digests, const std::vector<std::string>& files,
                                           Progress& progress);

/// Reads `bytes` as if they were the one file `name`.
std::shared_ptr<const Profile> loadBytes(std::string_view bytes, const std::string& name,
                                         const ReadSettings& settings = {});

} // namespace opscope
