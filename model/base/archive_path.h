#pragma once

#include <string>

namespace opscope {

/// The archive that a path such as `job.zip/rank0.json` leads into. For any other path, that path.
std::string fileOnDisk(const std::string& path);

} // namespace opscope
