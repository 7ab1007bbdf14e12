#pragma once

#include "profile/profile.h"

#include <queue>

/// This file has the ways to put slices on numbered rows. The slices must be given in the order of their lane.
namespace opscope {

/// Returns the label of one of the rows that a lane's slices were put on.
std::string rowName(const Profile& profile, const Lane& lane, std::uint32_t row);

/// Puts each slice on the lowest row whose last slice has ended.
class FirstFit {
public:
    std::uint32_t place(Ticks start, Ticks end);

private:
    template <class Value>
    using MinHeap = std::priority_queue<Value, std::vector<Value>, std::greater<>>;

    MinHeap<std::pair<Ticks, std::uint32_t>> m_busy;
    MinHeap<std::uint32_t> m_free;
};

/// Puts each slice below the one that contains it. A slice that overlaps without nesting takes the next free row.
class Stacker {
public:
    std::uint32_t place(Ticks start, Ticks end);

private:
    std::vector<Ticks> m_rowEnds;
};

/// Puts slices on rows so that they may nest but never overlap partly, which is what Chrome's trace format
/// allows on one thread.
class Nester {
public:
    std::uint32_t place(Ticks start, Ticks end);

private:
    std::vector<std::vector<Ticks>> m_openEnds;
    FirstFit m_overflow;
};

} // namespace opscope
