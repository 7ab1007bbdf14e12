#pragma once

#include "base/inputs.h"
#include "base/progress.h"
#include "profile/digest.h"
#include "profile/profile.h"
#include "readers/read_settings.h"
#include "readers/sources.h"

#include <memory>

namespace opscope {

/// Recognises each file by its content and reads them all as one profile. Throws `FileError`, whose message names
/// the file and the cause, also when memory runs out; `SeveralRecordings`; and `Cancelled`.
std::shared_ptr<const Profile> loadProfile(const Inputs& inputs, Progress& progress, const ReadSettings& settings = {});

/// The same for files that `sourcesOf` has found.
std::shared_ptr<const Profile> loadSources(std::vector<Source> sources, Progress& progress,
                                           const ReadSettings& settings = {});

/// The same for one file among many that are loaded apart. If it is in an archive, `members` opens it.
std::shared_ptr<const Profile> loadSource(Source source, MemberReader& members, Progress& progress,
                                          const ReadSettings& settings);

/// A reduced job of these ranks, which were read from `files`.
std::shared_ptr<const Profile> loadDigests(std::vector<RankDigest> digests, const std::vector<std::string>& files,
                                           Progress& progress);

/// Reads `bytes` as if they were the one file `name`.
std::shared_ptr<const Profile> loadBytes(std::string_view bytes, const std::string& name,
                                         const ReadSettings& settings = {});

} // namespace opscope
