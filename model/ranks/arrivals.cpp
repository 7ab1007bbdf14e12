#include "ranks/arrivals.h"

#include <algorithm>
#include <numeric>

namespace opscope {
namespace {

class WaitFinder {
public:
    WaitFinder(const JobCalls& calls, const MatchedCalls& match)
        : m_calls(calls), m_match(match), m_byStart(match.calls.size())
    {
        std::iota(m_byStart.begin(), m_byStart.end(), 0U);
        std::ranges::stable_sort(m_byStart, {}, [&](std::size_t each) { return startOf(each); });
        // Of calls that are equally short, the last to start counts.
        for (const std::size_t each : m_byStart) {
            if (nanosOf(each) <= nanosOf(m_shortest))
                m_shortest = each;
        }
    }

    /// Returns the wait in a collective that needs all ranks.
    CallWait forAllRanks(std::size_t call, bool hasOneTransferTime) const
    {
        const std::size_t last = m_byStart.back();
        const std::int64_t byLength = nanosOf(call) - nanosOf(m_shortest);
        const Wide byClock = startOf(last) - startOf(call);
        const bool clocksDecide = !m_match.isCertain || (!hasOneTransferTime && clocksAgree(call, last));
        if (clocksDecide && byClock + kEndSlackNanos < byLength / 2)
            return {static_cast<std::int64_t>(byClock), byClock > 0 ? last : call};
        return {byLength, byLength > 0 ? m_shortest : call};
    }

    /// Returns the wait in a collective whose data goes one way. A call that has ended waits for no later arrival, and
    /// a sender of little data may not wait at all.
    CallWait oneWay(std::size_t call) const
    {
        const std::int64_t byLength = nanosOf(call) - nanosOf(m_shortest);
        const auto later = std::ranges::partition_point(
            m_byStart, [&](std::size_t each) { return startOf(each) < m_calls.endOf(m_match.calls[call]); });
        const std::size_t last = later == m_byStart.begin() ? call : *std::prev(later);
        CallWait wait{byLength, last == call ? m_shortest : last};
        if (clocksAgree(call, wait.awaited))
            wait.nanos = static_cast<std::int64_t>(std::min<Wide>(byLength, startOf(last) - startOf(call)));
        else if (byLength < nanosOf(m_shortest) / 2 + kEndSlackNanos)
            wait.nanos = 0;
        return wait.nanos > 0 ? wait : CallWait{0, call};
    }

private:
    Wide startOf(std::size_t call) const { return m_calls.startOf(m_match.calls[call]); }
    std::int64_t nanosOf(std::size_t call) const { return m_calls[m_match.calls[call]].nanos; }
    bool clocksAgree(std::size_t a, std::size_t b) const
    {
        return m_calls.clocks[m_match.calls[a].participant].agreement ==
               m_calls.clocks[m_match.calls[b].participant].agreement;
    }

    const JobCalls& m_calls;
    const MatchedCalls& m_match;
    std::vector<std::size_t> m_byStart;
    std::size_t m_shortest = 0;
};

} // namespace

std::vector<CallWait> waitsOf(const JobCalls& calls, const MatchedCalls& match)
{
    const CollectiveShape& first = calls.shapeOf(match.calls.front());
    const bool hasOneTransferTime = hasOneSize(first.kind) && std::ranges::all_of(match.calls, [&](CallRef ref) {
                                        return calls.shapeOf(ref).bytes == first.bytes;
                                    });
    const WaitFinder finder(calls, match);
    std::vector<CallWait> waits;
    waits.reserve(match.calls.size());
    for (std::size_t call = 0; call < match.calls.size(); ++call)
        waits.push_back(waitsForAllRanks(first.kind) ? finder.forAllRanks(call, hasOneTransferTime)
                                                     : finder.oneWay(call));
    return waits;
}

} // namespace opscope
