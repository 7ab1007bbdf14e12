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
        // Clocks that differ would hardly agree on a quarter of the ends. The rest are then calls of other groups.
        const auto agreeing = std::ranges::count_if(
            endDifferences, [](Wide difference) { return magnitude(difference) <= kEndSlackNanos / 2; });
        if (4 * agreeing >= std::ssize(endDifferences))
            return 0;
        const Wide median = medianOf(endDifferences);
        const Wide chance = isTrusted() ? 3 * medianDistanceFrom(median, endDifferences) : longestNanos;
        return magnitude(median) > std::max(slackNanos, chance) ? median : 0;
    }
};

/// Says how well the ends of two matched calls stand for one moment. The best comes first.
enum class Evidence : std::uint8_t {
    /// The calls name their group, or one of them waited for the other.
    Shared,
    /// The calls name no group, and may be those of two groups that ran at different times.
    MayBeApart,
    /// A sender or a root may leave before the others have its data.
    OneWay,
};

struct ClockLink {
    std::map<Evidence, OffsetSamples> samples;

    /// Returns the best samples that are enough to be trusted, or else the best.
    const OffsetSamples& best() const
    {
        const auto trusted = std::ranges::find_if(
            samples, [](const auto& entry) { return entry.first != Evidence::OneWay && entry.second.isTrusted(); });
        return (trusted != samples.end() ? trusted : samples.begin())->second;
    }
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
        // Each clock is represented by its shortest call, which waited for no other on that clock.
        std::map<std::size_t, CallRef> ofClock;
        for (const CallRef ref : match.calls) {
            CallRef& shortest = ofClock.try_emplace(m_clockOf[ref.participant], ref).first->second;
            shortest = m_calls[ref].nanos < m_calls[shortest].nanos ? ref : shortest;
        }
        const CollectiveShape& shape = m_calls.shapeOf(match.calls.front());
        if (!waitsForAllRanks(shape.kind) && !allWaitedForOne(match))
            return;

        const CallRef first = ofClock.begin()->second;
        for (const auto& [clock, other] : ofClock) {
            if (clock == ofClock.begin()->first)
                continue;
            if (waitsForAllRanks(shape.kind) && (match.isCertain || !onlyStartTogether(first, other))) {
                const bool isShared = !shape.group.empty() || oneWaited(first, other);
                addSample(first, other, isShared ? Evidence::Shared : Evidence::MayBeApart);
            }
            // Of more than two calls, each may have waited for another, so clocks that could be right are left alone.
            if (!waitsForAllRanks(shape.kind) && (match.calls.size() == 2 || !overlap(first, other)))
                addSample(first, other, Evidence::OneWay);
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

    bool overlap(CallRef a, CallRef b) const
    {
        return m_calls.startOf(a) < m_calls.endOf(b) && m_calls.startOf(b) < m_calls.endOf(a);
    }

    bool oneWaited(CallRef a, CallRef b) const
    {
        const auto [shorter, longer] = std::minmax(m_calls[a].nanos, m_calls[b].nanos);
        return longer > Wide{2} * shorter + kEndSlackNanos;
    }

    /// Says whether all calls but the shortest waited. They then end together even if their data goes one way.
    bool allWaitedForOne(const MatchedCalls& match) const
    {
        const CallRef shortest = std::ranges::min(match.calls, {}, [&](CallRef ref) { return m_calls[ref].nanos; });
        return std::ranges::count_if(match.calls, [&](CallRef ref) { return !oneWaited(shortest, ref); }) == 1;
    }

    void addSample(CallRef a, CallRef b, Evidence evidence)
    {
        const auto [shorter, longer] = std::minmax(m_calls[a].nanos, m_calls[b].nanos);
        for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
            OffsetSamples& samples = m_links[m_clockOf[from.participant]][m_clockOf[to.participant]].samples[evidence];
            samples.endDifferences.push_back(m_calls.endOf(from) - m_calls.endOf(to));
            samples.longestNanos = std::max<Wide>(samples.longestNanos, longer);
            if (evidence == Evidence::OneWay)
                samples.slackNanos = std::max(samples.slackNanos, shorter + kEndSlackNanos);
        }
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
