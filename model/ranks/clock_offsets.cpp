#include "ranks/clock_offsets.h"

#include "base/statistics.h"

#include <map>

namespace opscope {
namespace {

/// Holds what some of the collectives that two clocks share say about the offset between them.
struct OffsetSamples {
    std::vector<Wide> endDifferences;
    Wide longestNanos = 0;
    /// Calls of these collectives may end this far apart on one clock.
    Wide slackNanos = kEndSlackNanos;

    bool isTrusted() const
    {
        constexpr std::size_t kFewestForDeviation = 3;
        return endDifferences.size() >= kFewestForDeviation;
    }

    /// Returns the offset in nanoseconds, or 0 where chance could explain the difference.
    Wide offset() const
    {
        const Wide median = medianOf(endDifferences);
        const Wide chance = isTrusted() ? 3 * medianDistanceFrom(median, endDifferences) : longestNanos;
        return magnitude(median) > std::max(slackNanos, chance) ? median : 0;
    }
};

struct ClockLink {
    OffsetSamples ofAllRanks;
    /// A sender or a root may leave before the others have its data, so these count only if there are no others.
    OffsetSamples ofOneWay;

    const OffsetSamples& best() const { return ofAllRanks.endDifferences.empty() ? ofOneWay : ofAllRanks; }
};

class ClockEstimator {
public:
    ClockEstimator(const JobCalls& calls, std::span<const std::uint32_t> order)
        : m_calls(calls), m_clockOf(order.size()), m_links(order.size())
    {
        // Clocks are numbered from 0, in the order of the ranks' names.
        std::map<std::pair<std::string_view, std::string_view>, std::size_t> numbers;
        for (const std::uint32_t position : order) {
            const Participant& participant = calls.participants[position];
            const std::pair key(participant.host, participant.host.empty() ? participant.rankName : "");
            m_clockOf[position] = numbers.try_emplace(key, numbers.size()).first->second;
        }
    }

    void add(const MatchedCalls& match)
    {
        const CallRef first = match.calls.front();
        const bool isOfAllRanks = waitsForAllRanks(m_calls.shapeOf(first).kind);
        for (const CallRef other : match.calls) {
            if (m_clockOf[other.participant] == m_clockOf[first.participant])
                continue;
            const bool endTogether = isOfAllRanks ? match.isCertain || !onlyStartTogether(first, other)
                                                  : match.calls.size() == 2 && oneWaited(first, other);
            if (endTogether) {
                addSample(first, other, isOfAllRanks);
                addSample(other, first, isOfAllRanks);
            }
        }
    }

    std::vector<ParticipantClock> clocks() const
    {
        std::vector<std::optional<ParticipantClock>> known(m_links.size());
        for (std::size_t root = 0; root < m_links.size(); ++root) {
            if (known[root])
                continue;
            known[root] = {0, root};
            std::vector<std::size_t> reached{root};
            for (std::size_t next = 0; next < reached.size(); ++next) {
                const ParticipantClock from = *known[reached[next]];
                for (const auto& [other, link] : m_links[reached[next]]) {
                    if (known[other])
                        continue;
                    known[other] = {from.offsetNanos + link.best().offset(),
                                    link.best().isTrusted() ? from.agreement : other};
                    reached.push_back(other);
                }
            }
        }
        std::vector<ParticipantClock> clocks;
        clocks.reserve(m_clockOf.size());
        for (const std::size_t clock : m_clockOf)
            clocks.push_back(*known[clock]);
        return clocks;
    }

private:
    /// Says whether two calls start together on the clocks as they are, and end far apart. A wrong clock would have to
    /// cancel a late arrival exactly, so they are more likely of different groups.
    bool onlyStartTogether(CallRef a, CallRef b) const
    {
        constexpr Wide kFarApartNanos = 10 * kEndSlackNanos;
        return magnitude(m_calls.startOf(a) - m_calls.startOf(b)) <= kEndSlackNanos / 4 &&
               magnitude(m_calls.endOf(a) - m_calls.endOf(b)) > kFarApartNanos;
    }

    bool oneWaited(CallRef a, CallRef b) const
    {
        const auto [shorter, longer] = std::minmax(m_calls[a].nanos, m_calls[b].nanos);
        return longer > Wide{2} * shorter + kEndSlackNanos;
    }

    void addSample(CallRef from, CallRef to, bool isOfAllRanks)
    {
        ClockLink& link = m_links[m_clockOf[from.participant]][m_clockOf[to.participant]];
        OffsetSamples& samples = isOfAllRanks ? link.ofAllRanks : link.ofOneWay;
        const auto [shorter, longer] = std::minmax(m_calls[from].nanos, m_calls[to].nanos);
        samples.endDifferences.push_back(m_calls.endOf(from) - m_calls.endOf(to));
        samples.longestNanos = std::max<Wide>(samples.longestNanos, longer);
        if (!isOfAllRanks)
            samples.slackNanos = std::max(samples.slackNanos, shorter + kEndSlackNanos);
    }

    const JobCalls& m_calls;
    /// The number of each participant's clock.
    std::vector<std::size_t> m_clockOf;
    std::vector<std::map<std::size_t, ClockLink>> m_links;
};

} // namespace

std::vector<ParticipantClock> estimateClocks(const JobCalls& calls, std::span<const std::uint32_t> order,
                                             std::span<const MatchedCalls> matches)
{
    ClockEstimator estimator(calls, order);
    for (const MatchedCalls& match : matches)
        estimator.add(match);
    return estimator.clocks();
}

} // namespace opscope
