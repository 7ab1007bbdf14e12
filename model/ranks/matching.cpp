#include "ranks/matching.h"

#include "base/statistics.h"
#include "base/text.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace opscope {
namespace {

using CallRef = CollectiveMatches::CallRef;

/// The kernels of one collective end within about this time of each other.
constexpr Wide kSlackNanos = 20'000;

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
        : m_participants(participants), m_matches(matches), m_order(participants.size())
    {
        std::iota(m_order.begin(), m_order.end(), 0U);
        std::ranges::stable_sort(m_order, text::naturalLess,
                                 [&](std::uint32_t each) { return participants[each].rankName; });
    }

    void matchAll()
    {
        for (const auto& [key, series] : listSeries())
            matchSeries(series);
        estimateOffsets();
        dropImplausible();
    }

private:
    /// A row holds one participant's calls that have the same key, in order of time.
    using Row = std::vector<CallRef>;
    /// A key holds what matching calls must agree on: the shape's number, and then the sequence number or else the
    /// step.
    using Key = std::tuple<std::size_t, std::optional<std::int64_t>, std::optional<std::int64_t>>;

    const CollectiveCall& callAt(CallRef ref) const { return m_participants[ref.participant].digest->calls[ref.call]; }
    const CollectiveShape& shapeAt(CallRef ref) const
    {
        return m_participants[ref.participant].digest->shapes[callAt(ref).shape];
    }
    Wide endOf(CallRef ref) const { return Wide{callAt(ref).startNanos} + callAt(ref).nanos; }

    std::map<Key, std::vector<Row>> listSeries() const
    {
        std::map<CollectiveShape, std::size_t> numbers;
        std::map<Key, std::vector<Row>> series;
        for (const std::uint32_t position : m_order) {
            const Participant& participant = m_participants[position];
            std::vector<std::size_t> numberOfShape;
            for (CollectiveShape shape : participant.digest->shapes) {
                // Each rank of an all-to-all may send a different amount, so the size is left out of the key.
                if (shape.kind == CollectiveKind::AllToAll)
                    shape.bytes.reset();
                numberOfShape.push_back(numbers.try_emplace(shape, numbers.size()).first->second);
            }
            for (CallRef ref{position, 0}; ref.call < participant.digest->calls.size(); ++ref.call) {
                const CollectiveCall& call = callAt(ref);
                if (shapeAt(ref).kind >= CollectiveKind::SendReceive)
                    continue;
                const bool goesByStep = participant.hasMarkedSteps && !call.sequence;
                std::vector<Row>& rows =
                    series[{numberOfShape[call.shape], call.sequence, goesByStep ? call.step : std::nullopt}];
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
            values.push_back(endOf(longest[static_cast<std::size_t>(i + shift)]) -
                             endOf(row[static_cast<std::size_t>(i)]));
        return Differences(values);
    }

    /// Returns the position in `longest` that the first call of `row` goes with. Ranks may start or stop recording at
    /// different calls. Of the plausible ways to line them up, the one that pairs most calls is taken, unless the ends
    /// of another agree far better.
    std::ptrdiff_t shiftOf(const Row& longest, const Row& row) const
    {
        constexpr std::size_t kFewestForProof = 4;
        const std::ptrdiff_t middle = std::ssize(row) / 2;
        const auto distance = [&](CallRef ref) { return magnitude(endOf(ref) - endOf(row[row.size() / 2])); };
        const std::ptrdiff_t byClock = std::ranges::min_element(longest, {}, distance) - longest.begin() - middle;

        std::ptrdiff_t bestShift = 0;
        Differences best = differencesAt(longest, row, 0);
        for (const std::ptrdiff_t shift : {std::ssize(longest) - std::ssize(row), byClock}) {
            const Differences tried = differencesAt(longest, row, shift);
            const bool isNearer = tried.count == best.count && magnitude(tried.median) < magnitude(best.median);
            const bool agreesBetter =
                tried.count >= kFewestForProof && 4 * tried.deviation + kSlackNanos < best.deviation;
            const bool agreesWorse =
                best.count >= kFewestForProof && 4 * best.deviation + kSlackNanos < tried.deviation;
            if (agreesBetter || (isNearer && !agreesWorse)) {
                bestShift = shift;
                best = tried;
            }
        }
        return bestShift;
    }

    void matchSeries(const std::vector<Row>& rows)
    {
        const Row& longest = *std::ranges::max_element(rows, {}, &Row::size);
        const CallRef first = longest.front();
        const bool isAnchored =
            callAt(first).sequence || (m_participants[first.participant].hasMarkedSteps && callAt(first).step);
        bool isCertain = isAnchored && !shapeAt(first).group.empty();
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
            if (match.size() < 2)
                continue;
            m_matches.all.push_back(std::move(match));
            m_isCertain.push_back(isCertain);
        }
    }

    /// Returns the number of each participant's clock. Clocks are numbered from 0, in the order of the ranks' names.
    std::vector<std::size_t> clockOfEachParticipant() const
    {
        std::map<std::pair<std::string_view, std::string_view>, std::size_t> numbers;
        std::vector<std::size_t> clocks(m_participants.size());
        for (const std::uint32_t position : m_order) {
            const Participant& participant = m_participants[position];
            const std::pair key(participant.host, participant.host.empty() ? participant.rankName : "");
            clocks[position] = numbers.try_emplace(key, numbers.size()).first->second;
        }
        return clocks;
    }

    /// Holds what the collectives that two clocks share say about the offset between them.
    struct Link {
        std::vector<Wide> endDifferences;
        Wide longestNanos = 0;

        /// Returns the offset in nanoseconds, or 0 where chance could explain the difference.
        Wide offset() const
        {
            constexpr std::size_t kFewestForDeviation = 3;
            const Differences differences(endDifferences);
            const Wide chance = differences.count >= kFewestForDeviation ? 3 * differences.deviation : longestNanos;
            return magnitude(differences.median) > std::max(kSlackNanos, chance) ? differences.median : 0;
        }
    };

    /// Finds each clock's offset from the rule that all ranks leave a collective at the same moment. Hosts that share
    /// no collective are joined through those that do.
    void estimateOffsets()
    {
        const std::vector<std::size_t> clocks = clockOfEachParticipant();
        std::vector<std::map<std::size_t, Link>> links(m_participants.size());
        const auto addLink = [&](CallRef from, CallRef to) {
            Link& link = links[clocks[from.participant]][clocks[to.participant]];
            link.endDifferences.push_back(endOf(from) - endOf(to));
            link.longestNanos = std::max<Wide>({link.longestNanos, callAt(from).nanos, callAt(to).nanos});
        };
        for (const std::vector<CallRef>& match : m_matches.all) {
            for (const CallRef ref : match) {
                if (clocks[ref.participant] != clocks[match.front().participant] &&
                    waitsForAllRanks(shapeAt(ref).kind)) {
                    addLink(match.front(), ref);
                    addLink(ref, match.front());
                }
            }
        }

        std::vector<std::optional<Wide>> offsets(links.size());
        for (std::size_t root = 0; root < links.size(); ++root) {
            if (offsets[root])
                continue;
            offsets[root] = 0;
            std::vector<std::size_t> reached{root};
            for (std::size_t next = 0; next < reached.size(); ++next) {
                const std::size_t clock = reached[next];
                for (const auto& [other, link] : links[clock]) {
                    if (offsets[other])
                        continue;
                    offsets[other] = *offsets[clock] + link.offset();
                    reached.push_back(other);
                }
            }
        }
        for (const std::size_t clock : clocks)
            m_matches.offsetNanos.push_back(*offsets[clock]);
    }

    bool areAllPresentAtOnce(const std::vector<CallRef>& match) const
    {
        const auto end = [&](CallRef ref) { return endOf(ref) + m_matches.offsetNanos[ref.participant]; };
        const auto start = [&](CallRef ref) { return end(ref) - callAt(ref).nanos; };
        return start(std::ranges::max(match, {}, start)) <= end(std::ranges::min(match, {}, end)) + kSlackNanos;
    }

    void dropImplausible()
    {
        for (std::size_t i = 0; i < m_matches.all.size(); ++i) {
            std::vector<CallRef>& match = m_matches.all[i];
            if (!m_isCertain[i] && waitsForAllRanks(shapeAt(match.front()).kind) && !areAllPresentAtOnce(match))
                match.clear();
        }
        m_matches.doubtedCount =
            static_cast<std::int64_t>(std::erase_if(m_matches.all, [](const auto& each) { return each.empty(); }));
    }

    std::span<const Participant> m_participants;
    CollectiveMatches& m_matches;
    /// The participants' positions, sorted by the names of their ranks.
    std::vector<std::uint32_t> m_order;
    /// Says for each match whether it is certain, because a named group and a sequence number or a step decide it.
    std::vector<bool> m_isCertain;
};

} // namespace

CollectiveMatches::CollectiveMatches(std::span<const Participant> participants)
{
    Matcher(participants, *this).matchAll();
}

} // namespace opscope
