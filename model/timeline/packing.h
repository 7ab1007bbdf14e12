#pragma once

#include "profile/profile.h"

#include <queue>

/// Ways to put slices, given in the order of a lane, on numbered rows.
namespace opscope {

/// The label of one of the rows that a lane's slices were put on.
std::string rowName(const Profile& profile, const Lane& lane, std::uint32_t row);

/// Each slice takes the lowest row whose last slice has ended.
class FirstFit {
public:
    std::uint32_t place(Ticks start, Ticks end);

private:
    template <class Value>
    using MinHeap = std::priority_queue<Value, std::vector<Value>, std::greater<>>;

    MinHeap<std::pair<Ticks, std::uint32_t>> m_busy;
    MinHeap<std::uint32_t> m_free;
};

/// Each slice goes below the one that contains it. One that overlaps without nesting takes the next free row.
class Stacker {
public:
    std::uint32_t place(Ticks start, Ticks end);

private:
    std::vector<Ticks> m_rowEnds;
};

/// Rows may hold nested slices, but none that overlap partly: what Chrome's trace format allows on one thread.
class Nester {
public:
    std::uint32_t place(Ticks start, Ticks end);

private:
    std::vector<std::vector<Ticks>> m_openEnds;
    FirstFit m_overflow;
};

} // namespace opscope
