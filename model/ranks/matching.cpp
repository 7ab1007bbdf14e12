#include "ranks/matching.h"

#include "base/statistics.h"
#include "base/text.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace opscope {
namespace {

using Seat = Meetings::Seat;

/// The kernels of one collective end within about this time of each other.
constexpr Wide kSlackNanos = 20'000;

/// Where some differences between two ranks' times lie.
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
    Matcher(std::span<const Attendee> attendees, Meetings& meetings)
        : m_attendees(attendees), m_meetings(meetings), m_order(attendees.size())
    {
        std::iota(m_order.begin(), m_order.end(), 0U);
        std::ranges::stable_sort(m_order, text::naturalLess,
                                 [&](std::uint32_t each) { return attendees[each].rankName; });
    }

    void match()
    {
        for (const auto& [key, series] : listSeries())
            matchSeries(series);
        estimateOffsets();
        dropImplausible();
    }

private:
    /// One attendee's calls that could stand for each other, in order of time.
    using Row = std::vector<Seat>;
    /// What the ranks must agree on: the shape's number, and then the sequence number or else the step.
    using Key = std::tuple<std::size_t, std::optional<std::int64_t>, std::optional<std::int64_t>>;

    const CollectiveCall& callAt(Seat seat) const { return m_attendees[seat.attendee].party->calls[seat.call]; }
    const CollectiveShape& shapeAt(Seat seat) const
    {
        return m_attendees[seat.attendee].party->shapes[callAt(seat).shape];
    }
    Wide endOf(Seat seat) const { return Wide{callAt(seat).startNanos} + callAt(seat).nanos; }

    std::map<Key, std::vector<Row>> listSeries() const
    {
        std::map<CollectiveShape, std::size_t> numbers;
        std::map<Key, std::vector<Row>> series;
        for (const std::uint32_t position : m_order) {
            const Attendee& attendee = m_attendees[position];
            std::vector<std::size_t> numberOfShape;
            for (CollectiveShape shape : attendee.party->shapes) {
                // Each rank of an all-to-all may send another amount.
                if (shape.kind == CollectiveKind::AllToAll)
                    shape.bytes.reset();
                numberOfShape.push_back(numbers.try_emplace(shape, numbers.size()).first->second);
            }
            for (Seat seat{position, 0}; seat.call < attendee.party->calls.size(); ++seat.call) {
                const CollectiveCall& call = callAt(seat);
                if (shapeAt(seat).kind >= CollectiveKind::SendReceive)
                    continue;
                const bool goesByStep = attendee.hasMarkedSteps && !call.sequence;
                std::vector<Row>& rows =
                    series[{numberOfShape[call.shape], call.sequence, goesByStep ? call.step : std::nullopt}];
                if (rows.empty() || rows.back().front().attendee != position)
                    rows.emplace_back();
                rows.back().push_back(seat);
            }
        }
        return series;
    }

    /// How the ends differ if the first of `row` goes with `longest[shift]`. They must share at least one call.
    Differences differencesAt(const Row& longest, const Row& row, std::ptrdiff_t shift) const
    {
        std::vector<Wide> values;
        for (std::ptrdiff_t i = std::max<std::ptrdiff_t>(0, -shift);
             i < std::ssize(row) && i + shift < std::ssize(longest); ++i)
            values.push_back(endOf(longest[static_cast<std::size_t>(i + shift)]) -
                             endOf(row[static_cast<std::size_t>(i)]));
        return Differences(values);
    }

    /// Ranks may start or stop recording at different calls. Of the plausible ways to line them up, the one that pairs
    /// most calls is taken, unless the ends of another agree far better.
    std::ptrdiff_t shiftOf(const Row& longest, const Row& row) const
    {
        constexpr std::size_t kFewestForProof = 4;
        const std::ptrdiff_t middle = std::ssize(row) / 2;
        const auto distance = [&](Seat seat) { return magnitude(endOf(seat) - endOf(row[row.size() / 2])); };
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
        const Seat first = longest.front();
        const bool isAnchored =
            callAt(first).sequence || (m_attendees[first.attendee].hasMarkedSteps && callAt(first).step);
        bool isCertain = isAnchored && !shapeAt(first).group.empty();
        std::vector<std::vector<Seat>> meetings(longest.size());
        for (const Row& row : rows) {
            const bool linesUp = &row == &longest || (isAnchored && row.size() == longest.size());
            isCertain = isCertain && linesUp;
            std::ptrdiff_t position = linesUp ? 0 : shiftOf(longest, row);
            for (const Seat seat : row) {
                if (position >= 0 && position < std::ssize(meetings))
                    meetings[static_cast<std::size_t>(position)].push_back(seat);
                ++position;
            }
        }
        for (std::vector<Seat>& meeting : meetings) {
            if (meeting.size() < 2)
                continue;
            m_meetings.all.push_back(std::move(meeting));
            m_isCertain.push_back(isCertain);
        }
    }

    /// Numbers the clocks from 0, in the order of the ranks' names.
    std::vector<std::size_t> clockOfEachAttendee() const
    {
        std::map<std::pair<std::string_view, std::string_view>, std::size_t> numbers;
        std::vector<std::size_t> clocks(m_attendees.size());
        for (const std::uint32_t position : m_order) {
            const Attendee& attendee = m_attendees[position];
            const std::pair key(attendee.host, attendee.host.empty() ? attendee.rankName : "");
            clocks[position] = numbers.try_emplace(key, numbers.size()).first->second;
        }
        return clocks;
    }

    /// The shared collectives of two clocks.
    struct Link {
        std::vector<Wide> endDifferences;
        Wide longestNanos = 0;

        /// It is 0 where chance could explain the difference.
        Wide offset() const
        {
            constexpr std::size_t kFewestForDeviation = 3;
            const Differences differences(endDifferences);
            const Wide chance = differences.count >= kFewestForDeviation ? 3 * differences.deviation : longestNanos;
            return magnitude(differences.median) > std::max(kSlackNanos, chance) ? differences.median : 0;
        }
    };

    /// All ranks leave a collective at the same moment. Hosts that share none are joined through those that do.
    void estimateOffsets()
    {
        const std::vector<std::size_t> clocks = clockOfEachAttendee();
        std::vector<std::map<std::size_t, Link>> links(m_attendees.size());
        const auto addLink = [&](Seat from, Seat to) {
            Link& link = links[clocks[from.attendee]][clocks[to.attendee]];
            link.endDifferences.push_back(endOf(from) - endOf(to));
            link.longestNanos = std::max<Wide>({link.longestNanos, callAt(from).nanos, callAt(to).nanos});
        };
        for (const std::vector<Seat>& meeting : m_meetings.all) {
            for (const Seat seat : meeting) {
                if (clocks[seat.attendee] != clocks[meeting.front().attendee] && allMustMeet(shapeAt(seat).kind)) {
                    addLink(meeting.front(), seat);
                    addLink(seat, meeting.front());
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
            m_meetings.offsetNanos.push_back(*offsets[clock]);
    }

    bool areAllPresentAtOnce(const std::vector<Seat>& meeting) const
    {
        const auto end = [&](Seat seat) { return endOf(seat) + m_meetings.offsetNanos[seat.attendee]; };
        const auto start = [&](Seat seat) { return end(seat) - callAt(seat).nanos; };
        return start(std::ranges::max(meeting, {}, start)) <= end(std::ranges::min(meeting, {}, end)) + kSlackNanos;
    }

    void dropImplausible()
    {
        for (std::size_t i = 0; i < m_meetings.all.size(); ++i) {
            std::vector<Seat>& meeting = m_meetings.all[i];
            if (!m_isCertain[i] && allMustMeet(shapeAt(meeting.front()).kind) && !areAllPresentAtOnce(meeting))
                meeting.clear();
        }
        m_meetings.doubtedCount =
            static_cast<std::int64_t>(std::erase_if(m_meetings.all, [](const auto& each) { return each.empty(); }));
    }

    std::span<const Attendee> m_attendees;
    Meetings& m_meetings;
    /// The attendees' positions, by the names of their ranks.
    std::vector<std::uint32_t> m_order;
    /// For each meeting, whether a named group and a sequence number or a step decide it.
    std::vector<bool> m_isCertain;
};

} // namespace

Meetings::Meetings(std::span<const Attendee> attendees)
{
    Matcher(attendees, *this).match();
}

} // namespace opscope
