#include "base/archive_path.h"

#include <filesystem>

namespace opscope {

std::string fileOnDisk(const std::string& path)
{
    std::error_code ignored;
    std::filesystem::path existing(path);
    while (existing.has_relative_path() && !std::filesystem::exists(existing, ignored))
        existing = existing.parent_path();
    return existing != path && std::filesystem::is_regular_file(existing, ignored) ? existing.string() : path;
}

} // namespace opscope
