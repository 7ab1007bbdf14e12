#include "passes/nesting.h"
#include "profile/self_time.h"

namespace opscope {

void findParents(ProfileBuilder& builder, const SliceRelations& relations)
{
    const Profile& profile = builder.profile();
    const auto mayBeParent = [&](SliceId slice) { return relations.mayBeParent(slice); };
    const auto store = [&](SliceId slice, SliceId parent) { builder.setParent(slice, parent); };
    for (const LaneId lane : relations.lanes)
        forEachParent(profile.slices, profile.lanes[lane].slices, mayBeParent, store);
}

SliceId opAt(const Profile& profile, const SliceRelations& relations, LaneId lane, Ticks time)
{
    const auto mayBeParent = [&](SliceId slice) { return relations.mayBeParent(slice); };
    return innermostAt(profile.slices, profile.lanes[lane].slices, time, mayBeParent, profile.slices.parent);
}

void computeSelfTimes(ProfileBuilder& builder, LaneId lane)
{
    const Slices& slices = builder.profile().slices;
    const IdRange<SliceId> range = builder.profile().lanes[lane].slices;
    if (range.empty())
        return;
    const auto credit = [&](SliceId slice, Ticks ticks) { builder.setSelfTime(slice, slices.self[slice] + ticks); };
    sweepSelfTime(slices, range, slices.start[SliceId(range.first)], std::numeric_limits<Ticks>::max(), credit);
}

PathId OpenScopes::around(Ticks start, Ticks duration)
{
    const Ticks middle = start + duration / 2;
    while (!m_open.empty() && m_open.back().end <= middle)
        m_open.pop_back();
    return m_open.empty() ? PathId() : m_open.back().path;
}

} // namespace opscope
