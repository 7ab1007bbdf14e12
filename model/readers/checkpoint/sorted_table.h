#pragma once

#include <functional>
#include <string_view>

namespace opscope {

/// Calls `use` with each key and value of a LevelDB table, in order. Throws `FileError` if the table is damaged, which
/// the checksums of its blocks show.
void forEachEntryOfTable(std::string_view table,
                         const std::function<void(std::string_view key, std::string_view value)>& use);

} // namespace opscope
