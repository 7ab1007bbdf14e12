#include "timeline/packing.h"

#include <fmt/format.h>

namespace opscope {

std::string rowName(const Profile& profile, const Lane& lane, std::uint32_t row)
{
    const std::string_view name = lane.name ? profile.strings[lane.name] : "lane";
    return lane.nests && row == 0 ? std::string(name) : fmt::format("{} {}", name, row);
}

std::uint32_t FirstFit::place(Ticks start, Ticks end)
{
    while (!m_busy.empty()) {
        const auto [busyUntil, busyRow] = m_busy.top();
        if (busyUntil > start)
            break;
        m_free.push(busyRow);
        m_busy.pop();
    }
    // With no free row, all rows are busy, so their count is the number of a new one.
    auto row = static_cast<std::uint32_t>(m_busy.size());
    if (!m_free.empty()) {
        row = m_free.top();
        m_free.pop();
    }
    m_busy.emplace(end, row);
    return row;
}

std::uint32_t Stacker::place(Ticks start, Ticks end)
{
    // Past this many rows, looking for a free one could cost the square of their number.
    constexpr std::size_t kMostSearched = 1024;
    while (!m_rowEnds.empty() && m_rowEnds.back() <= start)
        m_rowEnds.pop_back();
    // Go up to just below the slice that contains this one, then down to the first row that is free.
    std::size_t row = m_rowEnds.size();
    while (row > 0 && m_rowEnds[row - 1] < end && m_rowEnds.size() < kMostSearched)
        --row;
    while (row < m_rowEnds.size() && m_rowEnds[row] > start)
        ++row;
    if (row == m_rowEnds.size())
        m_rowEnds.push_back(end);
    m_rowEnds[row] = end;
    return static_cast<std::uint32_t>(row);
}

std::uint32_t Nester::place(Ticks start, Ticks end)
{
    // Each row is tried in turn, so their number is bounded. Further slices get rows in which nothing nests.
    constexpr std::uint32_t kNestingRows = 16;
    for (std::uint32_t row = 0; row < kNestingRows; ++row) {
        if (row == m_openEnds.size())
            m_openEnds.emplace_back();
        std::vector<Ticks>& open = m_openEnds[row];
        while (!open.empty() && open.back() <= start)
            open.pop_back();
        if (open.empty() || end <= open.back()) {
            open.push_back(end);
            return row;
        }
    }
    return kNestingRows + m_overflow.place(start, end);
}

} // namespace opscope
