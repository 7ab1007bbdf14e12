#pragma once

#include <string>

namespace opscope {

/// Returns the archive that a path such as `job.zip/rank0.json` leads into. Any other path is returned as it is.
std::string fileOnDisk(const std::string& path);

} // namespace opscope
