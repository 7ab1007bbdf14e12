#pragma once

#include "profile/builder.h"
#include "readers/trace/facts.h"

namespace opscope {

/// Interns the strings that one thread meets while it parses batches of events. So parsing needs no lock, and a string
/// is looked up in the profile only the first time that one of the thread's batches delivers it.
class LocalStrings {
public:
    /// Starts a new batch, which may invalidate the local ids of earlier batches.
    void beginBatch()
    {
        // Without a limit, each thread would end up with a copy of all names in a file where they hardly repeat.
        constexpr std::size_t kMostKept = 50'000;
        if (m_pool.size() > kMostKept)
            *this = {};
    }

    StringId intern(std::string_view text) { return m_pool.intern(text); }
    std::string_view operator[](StringId local) const { return m_pool[local]; }

    /// Returns the profile's id of the string that has this local id.
    StringId inProfile(StringId local, ProfileBuilder& builder)
    {
        if (!local)
            return local;
        StringId& known = m_inProfile.grownTo(local);
        if (!known)
            known = builder.intern(m_pool[local]);
        return known;
    }

    /// Adds the facts of one event of a batch to those of the file, without finishing them.
    void copyFacts(const Facts& from, FactsId event, Facts& to, ProfileBuilder& builder)
    {
        from.forEach(event, [&](KeyId key, std::int64_t value) {
            if (holdsText(key))
                value = inProfile(StringId(static_cast<std::size_t>(value)), builder).index;
            to.add(key, value);
        });
    }

private:
    StringPool m_pool;
    Column<StringId, StringId> m_inProfile;
};

} // namespace opscope
