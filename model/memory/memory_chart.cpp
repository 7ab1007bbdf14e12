#include "memory/memory_chart.h"

#include "base/memo.h"
#include "base/text.h"
#include "memory/purposes.h"
#include "profile/frames.h"

#include <map>
#include <numeric>

namespace opscope {
namespace {

/// Numbers the owners of blocks from 0, in the order in which they are first asked for.
class Owners {
public:
    Owners(const Profile& profile, const Pool& pool, MemoryBy by) : m_profile(profile), m_by(by)
    {
        if (by == MemoryBy::Class)
            m_purposes.emplace(profile, pool);
    }

    std::size_t of(const Pool::Block& block)
    {
        if (!m_purposes)
            return m_ofOp.get(block.op, [&] { return numberOf(nameOf(block.op)); });
        const auto purpose = static_cast<std::size_t>(m_purposes->of(block));
        return m_ofOp.get(OpId(purpose),
                          [&] { return numberOf(std::string(shortNameOf(static_cast<Purpose>(purpose)))); });
    }

    std::vector<std::string> names;

private:
    std::string nameOf(OpId op) const
    {
        if (!op)
            return std::string(kOutsideOpsRow);
        if (m_by == MemoryBy::Op)
            return std::string(m_profile.strings[m_profile.ops[op].type]);
        if (m_by == MemoryBy::Code) {
            const FrameId frame = ownFrame(m_profile, m_profile.codeStack(op));
            // A model from a library is called from one line of the user's, so the op is what tells its blocks apart.
            const std::string_view type = m_profile.strings[m_profile.ops[op].type];
            const std::string caller = frame ? placeOf(m_profile, frame) : std::string(kNoStackName);
            return type.starts_with('(') ? caller : caller + " " + std::string(type);
        }
        constexpr std::uint32_t kScopeLevels = 2;
        PathId scope = m_profile.ops[op].path;
        while (m_profile.paths[scope].depth > kScopeLevels)
            scope = m_profile.paths[scope].parent;
        return m_profile.name(scope);
    }

    std::size_t numberOf(const std::string& name)
    {
        const auto [entry, isNew] = m_numbers.try_emplace(name, names.size());
        if (isNew)
            names.push_back(name);
        return entry->second;
    }

    const Profile& m_profile;
    MemoryBy m_by;
    std::optional<Purposes> m_purposes;
    /// The number of each op's owner. When the owners are purposes, a purpose's value stands in for the op's id.
    Memo<OpId, std::size_t> m_ofOp;
    std::map<std::string, std::size_t> m_numbers;
};

std::vector<double> bytesByOwner(const Pool& pool, Moment moment, Owners& owners)
{
    std::vector<double> bytes;
    for (const std::uint32_t position : pool.aliveAt(moment)) {
        const std::size_t owner = owners.of(pool.blocks[position]);
        bytes.resize(owners.names.size());
        bytes[owner] += static_cast<double>(pool.blocks[position].bytes);
    }
    return bytes;
}

/// Returns the highest moment of each column, and a time in the column at which it holds. Where very many blocks are
/// alive at once there are fewer columns.
std::vector<std::pair<Moment, Ticks>> momentsOfColumns(const Pool& pool, Interval interval)
{
    constexpr std::size_t kMostVisits = 50'000'000;
    const auto count =
        static_cast<Ticks>(std::clamp<std::size_t>(kMostVisits / (pool.aliveAt(pool.peak()).size() + 1), 50, 1000));
    const auto edge = [&](Ticks column) {
        return interval.start + static_cast<Ticks>(Wide{interval.length()} * column / count);
    };
    std::vector<std::pair<Moment, Ticks>> moments;
    for (Ticks column = 0; column < count; ++column) {
        const Interval time{edge(column),
                            column + 1 == count ? interval.end : std::max(edge(column), edge(column + 1) - 1)};
        const Moment moment = pool.peakIn(time);
        const bool isEventInside = pool.timeOf(moment) >= time.start && pool.timeOf(moment) <= time.end;
        const bool isQuiet = pool.momentAt(time.end) == moment;
        // A column without events gets the time at its middle, which stays inside it however it is rounded.
        moments.emplace_back(moment,
                             isEventInside ? pool.timeOf(moment) : time.start + (isQuiet ? time.length() / 2 : 0));
    }
    return moments;
}

} // namespace

MemoryChart::MemoryChart(const Profile& profile, const Pool& pool, Interval timeShown, MemoryBy by,
                         const Progress& progress)
    : interval(timeShown)
{
    constexpr std::size_t kMostOwners = 6;
    const std::vector<std::pair<Moment, Ticks>> moments = momentsOfColumns(pool, interval);
    Owners owners(profile, pool, by);
    std::vector<double> most;
    for (const auto& [moment, time] : moments) {
        progress.check();
        const std::vector<double> bytes = bytesByOwner(pool, moment, owners);
        most.resize(owners.names.size());
        for (std::size_t owner = 0; owner < bytes.size(); ++owner)
            most[owner] = std::max(most[owner], bytes[owner]);
    }
    std::vector<std::size_t> largest(most.size());
    std::iota(largest.begin(), largest.end(), 0U);
    std::ranges::stable_sort(largest, std::greater(), [&](std::size_t owner) { return most[owner]; });
    largest.resize(std::min(largest.size(), kMostOwners));

    bands.emplace_back(kBeforeRecordingRow);
    std::vector<std::size_t> bandOfOwner(most.size(), largest.size() + 1);
    for (const std::size_t owner : largest) {
        bandOfOwner[owner] = bands.size();
        bands.push_back(owners.names[owner]);
    }
    bands.emplace_back("all others");
    for (const auto& [moment, time] : moments) {
        progress.check();
        Column& column = columns.emplace_back(
            Column{time, std::vector<double>(bands.size()), static_cast<double>(pool.reservedAt(time).value_or(0))});
        const std::vector<double> bytes = bytesByOwner(pool, moment, owners);
        for (std::size_t owner = 0; owner < bytes.size(); ++owner)
            column.bytes[bandOfOwner[owner]] += bytes[owner];
        column.bytes[0] = static_cast<double>(pool.bytesAt(moment)) - std::accumulate(bytes.begin(), bytes.end(), 0.0);
    }
}

} // namespace opscope
