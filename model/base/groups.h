#pragma once

#include "base/column.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace opscope {

/// Gathers values by key, in two flat arrays. The values of one key keep their order, and building takes linear time.
template <class Key, class Value>
class Groups {
public:
    Groups() = default;
    /// `forEach(add)` is called twice, and must call `add(key, value)` for the same values both times.
    template <class ForEach>
    Groups(std::size_t keyCount, ForEach forEach) : m_starts(keyCount + 2)
    {
        // A key's count goes to `key + 2`, so the partial sum leaves its start at `key + 1`. Filling advances that
        // entry to the key's end, which is the next key's start. So each start ends up at the index of its own key.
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

    /// Returns all values, in the order of their keys.
    const std::vector<Value>& all() const& { return m_values; }
    std::vector<Value> all() && { return std::move(m_values); }
    /// Returns the key of `all()[position]`.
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
