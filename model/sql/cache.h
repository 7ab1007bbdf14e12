#pragma once

#include "profile/profile_index.h"

namespace opscope {

/// Returns what `build` makes, and keeps it under `name` for later queries of the same recording. Only so many values
/// of one type are kept, since queries can ask for any number of them.
template <class Value, class Build>
std::shared_ptr<const Value> keptBetweenQueries(const ProfileIndex& index, const std::string& name, Build build)
{
    constexpr std::size_t kMostKept = 16;
    struct Kept {
        mutable std::mutex mutex;
        mutable std::map<std::string, std::shared_ptr<const Value>> byName;
    };
    const Kept& kept = index.cached<Kept>([] { return Kept(); });
    {
        const std::lock_guard lock(kept.mutex);
        if (const auto found = kept.byName.find(name); found != kept.byName.end())
            return found->second;
    }
    auto built = std::make_shared<const Value>(build());
    const std::lock_guard lock(kept.mutex);
    if (kept.byName.size() == kMostKept)
        kept.byName.clear();
    kept.byName[name] = built;
    return built;
}

} // namespace opscope
