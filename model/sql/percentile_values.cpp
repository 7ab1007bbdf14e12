#include "sql/percentile_values.h"

#include "base/statistics.h"

#include <boost/multi_index/identity.hpp>
#include <boost/multi_index/ranked_index.hpp>
#include <boost/multi_index_container.hpp>
#include <sqlite3.h>

#include <deque>

namespace opscope {

/// Takes memory from SQLite, so that it counts towards the limit of a query.
template <class Value>
struct QueryAllocator {
    using value_type = Value;

    QueryAllocator() = default;
    template <class Other>
    QueryAllocator(const QueryAllocator<Other>& /*other*/)
    {
    }

    Value* allocate(std::size_t count)
    {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a deque allocates pointers too
        void* memory = sqlite3_malloc64(count * sizeof(Value));
        return memory != nullptr ? static_cast<Value*>(memory) : throw std::bad_alloc();
    }
    void deallocate(Value* memory, std::size_t /*count*/) { sqlite3_free(memory); }
    bool operator==(const QueryAllocator&) const = default;
};

namespace indexes = boost::multi_index;
using RankedNumbers =
    boost::multi_index_container<double, indexes::indexed_by<indexes::ranked_non_unique<indexes::identity<double>>>,
                                 QueryAllocator<double>>;

struct PercentileValues::Storage {
    std::deque<double, QueryAllocator<double>> oldestFirst;
    /// Holds the latest percentile while the numbers stay the same.
    std::optional<double> latest;
    /// Only a window asks again after a change. From then on the numbers are also kept in order.
    bool wasAsked = false;
    std::optional<RankedNumbers> ranked;
};

PercentileValues::PercentileValues() : m_storage(std::make_unique<Storage>()) {}

PercentileValues::~PercentileValues() = default;

void PercentileValues::add(double value)
{
    m_storage->latest.reset();
    m_storage->oldestFirst.push_back(value);
    if (m_storage->ranked)
        m_storage->ranked->insert(value);
}

void PercentileValues::removeOldest()
{
    auto& [oldestFirst, latest, wasAsked, ranked] = *m_storage;
    if (oldestFirst.empty())
        return;
    latest.reset();
    if (ranked)
        ranked->erase(ranked->find(oldestFirst.front()));
    oldestFirst.pop_front();
}

std::optional<double> PercentileValues::percentile(double percent)
{
    Storage& held = *m_storage;
    const std::size_t count = held.oldestFirst.size();
    if (held.latest || count == 0)
        return held.latest;
    if (!std::exchange(held.wasAsked, true)) {
        std::vector<double> values(held.oldestFirst.begin(), held.oldestFirst.end());
        const auto nth = [&](std::size_t position) { return nthSmallest(values, position); };
        return held.latest = interpolatedPercentileOf(count, nth, percent);
    }
    RankedNumbers& ranked =
        held.ranked ? *held.ranked : held.ranked.emplace(held.oldestFirst.begin(), held.oldestFirst.end());
    const auto nth = [&](std::size_t position) { return *ranked.nth(position); };
    return held.latest = interpolatedPercentileOf(count, nth, percent);
}

} // namespace opscope
