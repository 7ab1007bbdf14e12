#include "ranks/matching.h"

#include "base/statistics.h"
#include "base/text.h"
#include "profile/profile.h"
#include "ranks/clock_offsets.h"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <set>

namespace opscope {
namespace {

/// Summarises some differences between two ranks' times by their median and their median distance from it.
struct Differences {
    explicit Differences(const std::vector<Wide>& values)
        : count(values.size()), median(medianOf(values)), deviation(medianDistanceFrom(median, values))
    {
    }

    std::size_t count;
    Wide median = 0;
    Wide deviation = 0;
};

class Matcher {
public:
    Matcher(std::span<const Participant> participants, CollectiveMatches& matches)
        : m_participants(participants), m_matches(matches), m_calls(matches.calls), m_order(participants.size())
    {
        std::iota(m_order.begin(), m_order.end(), 0U);
        std::ranges::stable_sort(m_order, text::naturalLess,
                                 [&](std::uint32_t each) { return participants[each].rankName; });
    }

    void matchAll()
    {
        for (const auto& [key, series] : listSeries())
            matchSeries(series, key.sequence.has_value() || key.step.has_value());
        m_matches.calls.clocks = estimateClocks(m_calls, m_order, m_matches.all);
        for (MatchedCalls& match : std::exchange(m_matches.all, {}))
            keepIfPlausible(std::move(match));
        matchByEnds();
    }

private:
    /// A row holds one participant's calls that have the same key, in order of time.
    using Row = std::vector<CallRef>;
    /// A key holds what matching calls must agree on.
    struct Key {
        std::size_t shape = 0;
        /// Calls go by their sequence number, or else by their step.
        std::optional<std::int64_t> sequence;
        std::optional<std::int64_t> step;
        /// A send and its receive agree on the ranks that the data goes from and to.
        std::pair<std::int64_t, std::int64_t> route;

        auto operator<=>(const Key&) const = default;
    };

    std::size_t numberOf(CollectiveShape shape, bool withSize)
    {
        if (!withSize) {
            shape.bytes.reset();
            shape.elementType.clear();
        }
        return m_shapeNumbers.try_emplace(std::move(shape), m_shapeNumbers.size()).first->second;
    }

    /// Groups the calls by their keys. Those for which nothing but their times can speak go to `m_unkeyed`.
    std::map<Key, std::vector<Row>> listSeries()
    {
        std::map<Key, std::vector<Row>> series;
        for (const std::uint32_t position : m_order) {
            const Participant& participant = m_participants[position];
            const std::optional<std::int64_t> ownRank = numberOfRank(participant.rankName);
            std::vector<std::size_t> byOrder;
            std::vector<std::size_t> bySequence;
            for (const CollectiveShape& shape : participant.digest->shapes) {
                byOrder.push_back(numberOf(shape, hasOneSize(shape.kind)));
                bySequence.push_back(numberOf(shape, false));
            }
            for (CallRef ref{position, 0}; ref.call < participant.digest->calls.size(); ++ref.call) {
                const CollectiveCall& call = m_calls[ref];
                const CollectiveKind kind = m_calls.shapeOf(ref).kind;
                Key key{.shape = byOrder[call.shape], .step = participant.hasMarkedSteps ? call.step : std::nullopt};
                if (kind == CollectiveKind::SendReceive && ownRank && (call.source || call.destination)) {
                    // Each rank counts its sends and receives for itself, so their sequence numbers do not match.
                    key.route = {call.source.value_or(*ownRank), call.destination.value_or(*ownRank)};
                } else if (kind == CollectiveKind::SendReceive || kind == CollectiveKind::Other) {
                    m_unkeyed.push_back(ref);
                    continue;
                } else if (call.sequence) {
                    key = {.shape = bySequence[call.shape], .sequence = call.sequence};
                }
                std::vector<Row>& rows = series[key];
                if (rows.empty() || rows.back().front().participant != position)
                    rows.emplace_back();
                rows.back().push_back(ref);
            }
        }
        return series;
    }

    /// Returns how the calls' ends differ if the first call of `row` is paired with `longest[shift]`. The shift must
    /// leave at least one pair.
    Differences differencesAt(const Row& longest, const Row& row, std::ptrdiff_t shift) const
    {
        std::vector<Wide> values;
        for (std::ptrdiff_t i = std::max<std::ptrdiff_t>(0, -shift);
             i < std::ssize(row) && i + shift < std::ssize(longest); ++i)
            values.push_back(m_calls.endOf(longest[static_cast<std::size_t>(i + shift)]) -
                             m_calls.endOf(row[static_cast<std::size_t>(i)]));
        return Differences(values);
    }

    /// Returns the position in `longest` that the first call of `row` goes with. Ranks may start or stop recording at
    /// different calls. Of the plausible ways to line them up, the one that pairs most calls is taken, unless the ends
    /// of another agree far better.
    std::ptrdiff_t shiftOf(const Row& longest, const Row& row) const
    {
        constexpr std::size_t kFewestForProof = 4;
        const std::ptrdiff_t middle = std::ssize(row) / 2;
        const auto distance = [&](CallRef ref) {
            return magnitude(m_calls.endOf(ref) - m_calls.endOf(row[row.size() / 2]));
        };
        const std::ptrdiff_t byClock = std::ranges::min_element(longest, {}, distance) - longest.begin() - middle;

        std::ptrdiff_t bestShift = 0;
        Differences best = differencesAt(longest, row, 0);
        for (const std::ptrdiff_t shift : {std::ssize(longest) - std::ssize(row), byClock}) {
            const Differences tried = differencesAt(longest, row, shift);
            const bool isNearer = tried.count == best.count && magnitude(tried.median) < magnitude(best.median);
            const bool agreesBetter =
                tried.count >= kFewestForProof && 4 * tried.deviation + kEndSlackNanos < best.deviation;
            const bool agreesWorse =
                best.count >= kFewestForProof && 4 * best.deviation + kEndSlackNanos < tried.deviation;
            if (agreesBetter || (isNearer && !agreesWorse)) {
                bestShift = shift;
                best = tried;
            }
        }
        return bestShift;
    }

    /// Matches the rows of one key. It `isAnchored` if it has a sequence number or a step.
    void matchSeries(const std::vector<Row>& rows, bool isAnchored)
    {
        const Row& longest = *std::ranges::max_element(rows, {}, &Row::size);
        const CallRef first = longest.front();
        bool isCertain = isAnchored && !m_calls.shapeOf(first).group.empty();
        std::vector<std::vector<CallRef>> matches(longest.size());
        for (const Row& row : rows) {
            const bool linesUp = &row == &longest || (isAnchored && row.size() == longest.size());
            isCertain = isCertain && linesUp;
            std::ptrdiff_t position = linesUp ? 0 : shiftOf(longest, row);
            for (const CallRef ref : row) {
                if (position >= 0 && position < std::ssize(matches))
                    matches[static_cast<std::size_t>(position)].push_back(ref);
                ++position;
            }
        }
        for (std::vector<CallRef>& match : matches) {
            if (match.size() > 1)
                m_matches.all.push_back({std::move(match), isCertain});
        }
    }

    bool areAllPresentAtOnce(const std::vector<CallRef>& match) const
    {
        const auto start = [&](CallRef ref) { return m_calls.startOf(ref); };
        const auto end = [&](CallRef ref) { return m_calls.endOf(ref); };
        return start(std::ranges::max(match, {}, start)) <= end(std::ranges::min(match, {}, end)) + kEndSlackNanos;
    }

    void sortByEnd(std::vector<CallRef>& calls) const
    {
        std::ranges::stable_sort(calls, {}, [&](CallRef ref) { return m_calls.endOf(ref); });
    }

    /// Returns the sets of two or more of the calls that end together. Gloo's threads wake late by a part of their
    /// wait, and a ring ends later on some ranks by a part of its transfer, so the gap between sets must exceed both.
    std::vector<std::vector<CallRef>> thoseEndingTogether(std::vector<CallRef> calls) const
    {
        const auto nanos = [&](CallRef ref) { return m_calls[ref].nanos; };
        const auto [shortest, longest] = std::ranges::minmax(calls, {}, nanos);
        const Wide leastGap = std::max<Wide>({2 * kEndSlackNanos, nanos(shortest) / 2, nanos(longest) / 4});
        sortByEnd(calls);
        std::vector<std::vector<CallRef>> sets;
        for (const CallRef ref : calls) {
            if (sets.empty() || m_calls.endOf(ref) - m_calls.endOf(sets.back().back()) > leastGap)
                sets.emplace_back();
            sets.back().push_back(ref);
        }
        std::erase_if(sets, [](const std::vector<CallRef>& set) { return set.size() < 2; });
        return sets;
    }

    /// Keeps a match that rests on the order alone only as far as its times bear it out. Calls that name no group may
    /// be those of several groups, each of which ends at its own time.
    void keepIfPlausible(MatchedCalls match)
    {
        const CollectiveShape& shape = m_calls.shapeOf(match.calls.front());
        if (match.isCertain || !waitsForAllRanks(shape.kind)) {
            m_matches.all.push_back(std::move(match));
            return;
        }
        std::vector<std::vector<CallRef>> groups;
        if (shape.group.empty())
            groups = thoseEndingTogether(match.calls);
        const bool isSplit = groups.size() > 1;
        if (!isSplit)
            groups = {std::move(match.calls)};
        for (std::vector<CallRef>& group : groups) {
            if (areAllPresentAtOnce(group))
                m_matches.all.push_back({.calls = std::move(group), .isOfSubgroup = isSplit});
            else
                ++m_matches.doubtedCount;
        }
    }

    std::tuple<CollectiveKind, std::string_view> familyOf(CallRef ref) const
    {
        return {m_calls.shapeOf(ref).kind, m_calls.shapeOf(ref).group};
    }

    /// Says whether two calls are in progress at once, and end within a tenth of the shorter one's length.
    bool endTogether(CallRef earlier, CallRef later) const
    {
        const Wide slack = 2 * kEndSlackNanos + std::min(m_calls[earlier].nanos, m_calls[later].nanos) / 10;
        return familyOf(earlier) == familyOf(later) && m_calls.startOf(later) < m_calls.endOf(earlier) &&
               m_calls.endOf(later) - m_calls.endOf(earlier) <= slack;
    }

    /// Matches calls that end one soon after another. They are one collective if each participant has one of them.
    /// Otherwise they are several transfers, and each call goes with the next one of another participant.
    void matchNeighbours(std::span<const CallRef> calls)
    {
        std::set<std::uint32_t> participants;
        for (const CallRef ref : calls)
            participants.insert(ref.participant);
        if (calls.size() > 1 && participants.size() == calls.size()) {
            m_matches.all.push_back({{calls.begin(), calls.end()}});
            return;
        }
        std::deque<CallRef> unpaired;
        for (const CallRef ref : calls) {
            while (!unpaired.empty() && !endTogether(unpaired.front(), ref))
                unpaired.pop_front();
            if (unpaired.empty() || unpaired.front().participant == ref.participant) {
                unpaired.push_back(ref);
                continue;
            }
            m_matches.all.push_back({{unpaired.front(), ref}});
            unpaired.pop_front();
        }
    }

    /// Matches the calls that state no peer or no kind, such as a batch of sends and receives, by their ends.
    void matchByEnds()
    {
        sortByEnd(m_unkeyed);
        std::ranges::stable_sort(m_unkeyed, {}, [&](CallRef ref) { return familyOf(ref); });
        std::size_t first = 0;
        for (std::size_t next = 1; next <= m_unkeyed.size(); ++next) {
            if (next == m_unkeyed.size() || !endTogether(m_unkeyed[next - 1], m_unkeyed[next])) {
                matchNeighbours(std::span(m_unkeyed).subspan(first, next - first));
                first = next;
            }
        }
    }

    std::span<const Participant> m_participants;
    CollectiveMatches& m_matches;
    const JobCalls& m_calls;
    /// The participants' positions, sorted by the names of their ranks.
    std::vector<std::uint32_t> m_order;
    std::map<CollectiveShape, std::size_t> m_shapeNumbers;
    std::vector<CallRef> m_unkeyed;
};

} // namespace

CollectiveMatches::CollectiveMatches(std::span<const Participant> participants) : calls(participants)
{
    Matcher(participants, *this).matchAll();
}

} // namespace opscope
