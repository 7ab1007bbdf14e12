#pragma once

#include "profile/profile.h"

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

namespace opscope {

/// A profile, together with whatever has been worked out from it and does not depend on any filter. Threads may share
/// it.
///
/// The index knows none of those results. Each concept has a function that asks for its own, by its type:
///
///     const Pools& poolsOf(const ProfileIndex& index)
///     {
///         return index.cached<Pools>([&] { return Pools(index.profile()); });
///     }
class ProfileIndex {
public:
    explicit ProfileIndex(std::shared_ptr<const Profile> profile) : m_profile(std::move(profile)) {}

    const Profile& profile() const { return *m_profile; }

    /// Returns the one value of this type, which the first caller builds while any others wait. If `build` throws,
    /// nothing is kept and the next caller tries again. `build` may ask for values of other types.
    template <class Value, class Build>
    const Value& cached(Build build) const
    {
        Entry& entry = entryFor(typeid(Value));
        const std::lock_guard lock(entry.mutex);
        if (!entry.value)
            entry.value = std::shared_ptr<const Value>(new Value(build()));
        return *static_cast<const Value*>(entry.value.get());
    }

private:
    struct Entry {
        std::mutex mutex;
        std::shared_ptr<const void> value;
    };

    Entry& entryFor(std::type_index type) const
    {
        const std::lock_guard lock(m_entriesMutex);
        return m_entries[type];
    }

    std::shared_ptr<const Profile> m_profile;
    mutable std::mutex m_entriesMutex;
    mutable std::map<std::type_index, Entry> m_entries;
};

using IndexPtr = std::shared_ptr<const ProfileIndex>;

} // namespace opscope
