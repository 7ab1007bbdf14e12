#pragma once

#include "base/column.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace opscope {

/// Values gathered by key, in two flat arrays. Those of one key keep their order, and building takes linear time.
template <class Key, class Value>
class Groups {
public:
    Groups() = default;
    /// `forEach(add)` is called twice, and must call `add(key, value)` for the same values both times.
    template <class ForEach>
    Groups(std::size_t keyCount, ForEach forEach) : m_starts(keyCount + 2)
    {
        // Counted two places on and filled one place on, each start ends up in its own place.
        forEach([&](Key key, const Value&) { ++m_starts[key.index + 2]; });
        std::partial_sum(m_starts.begin(), m_starts.end(), m_starts.begin());
        m_values.resize(m_starts.back());
        forEach([&](Key key, const Value& value) { m_values[m_starts[key.index + 1]++] = value; });
    }

    std::span<Value> operator[](Key key)
    {
        return {m_values.data() + m_starts[key.index], m_values.data() + m_starts[key.index + 1]};
    }
    std::span<const Value> operator[](Key key) const { return (*this)[IdRange<Key>{key.index, key.index + 1}]; }
    std::span<const Value> operator[](IdRange<Key> keys) const
    {
        return {m_values.data() + m_starts[keys.first], m_values.data() + m_starts[keys.last]};
    }

    /// Key after key.
    const std::vector<Value>& all() const& { return m_values; }
    std::vector<Value> all() && { return std::move(m_values); }
    /// The key of `all()[position]`.
    Key keyAt(std::size_t position) const
    {
        const auto later = std::upper_bound(m_starts.begin(), m_starts.end(), position);
        return Key(static_cast<std::size_t>(later - m_starts.begin()) - 1);
    }

private:
    std::vector<std::uint32_t> m_starts;
    std::vector<Value> m_values;
};

} // namespace opscope
