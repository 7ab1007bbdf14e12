#include "query/options.h"

#include <algorithm>

namespace opscope {
namespace {

constexpr std::array<std::string_view, 4> kViewNames{"code", "op", "scope", "graph"};

} // namespace

std::string_view nameOf(View view)
{
    return kViewNames[static_cast<std::size_t>(view)];
}

std::optional<View> viewNamed(std::string_view name)
{
    const auto* found = std::find(kViewNames.begin(), kViewNames.end(), name);
    return found == kViewNames.end() ? std::nullopt : std::optional(static_cast<View>(found - kViewNames.begin()));
}

} // namespace opscope
