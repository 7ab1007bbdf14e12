#pragma once

#include "profile/ids.h"
#include "readers/trace/argument_keys.h"

#include <optional>

namespace opscope {

/// Where an event's facts start.
using FactsId = Id<struct FactsTag>;

/// The arguments that mappings have asked for: a few pairs of key and value for each event, in ten bytes a pair. The
/// value of a text key is a `StringId`.
class Facts {
public:
    /// Adds a pair to the event that `finish` will end.
    void add(KeyId key, std::int64_t value)
    {
        m_keys.push_back(key);
        m_values.push_back(value);
    }

    /// Returns none if no pair was added.
    FactsId finish()
    {
        if (m_firstOfEvent == m_keys.size())
            return {};
        const FactsId facts(m_firstOfEvent);
        m_keys.back() |= kLastOfEvent;
        m_firstOfEvent = m_keys.size();
        return facts;
    }

    void clear()
    {
        m_keys.clear();
        m_values.clear();
        m_firstOfEvent = 0;
    }

    /// Calls `use(key, value)` for each pair of the event.
    template <class Use>
    void forEach(FactsId facts, Use use) const
    {
        if (!facts)
            return;
        for (std::size_t at = facts.index;; ++at) {
            use(static_cast<KeyId>(m_keys[at] & ~kLastOfEvent), m_values[at]);
            if ((m_keys[at] & kLastOfEvent) != 0)
                return;
        }
    }

    std::optional<std::int64_t> number(FactsId facts, const NumberKey& key) const { return lastValue(facts, key.id); }

    StringId text(FactsId facts, const TextKey& key) const
    {
        const std::optional<std::int64_t> index = lastValue(facts, key.id);
        return index ? StringId(static_cast<std::size_t>(*index)) : StringId();
    }

private:
    static constexpr KeyId kLastOfEvent = 0x8000;

    std::optional<std::int64_t> lastValue(FactsId facts, KeyId wanted) const
    {
        std::optional<std::int64_t> found;
        forEach(facts, [&](KeyId key, std::int64_t value) {
            if (key == wanted)
                found = value;
        });
        return found;
    }

    std::vector<KeyId> m_keys;
    std::vector<std::int64_t> m_values;
    std::size_t m_firstOfEvent = 0;
};

} // namespace opscope
