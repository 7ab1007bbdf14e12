#pragma once

#include <span>
#include <string_view>

namespace opscope {

struct SqlExample {
    std::string_view title;
    std::string_view query;
};

/// Returns the queries that the window offers, of which it opens on the first. Each runs on any recording, though it
/// may find no rows there.
std::span<const SqlExample> sqlExamples();

} // namespace opscope
