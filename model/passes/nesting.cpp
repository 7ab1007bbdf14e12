#include "passes/nesting.h"
#include "profile/self_time.h"

namespace opscope {

void findParents(ProfileBuilder& builder, const Clues& clues)
{
    const Profile& profile = builder.profile();
    const auto mayBeParent = [&](RunId run) { return clues.mayBeParent(run); };
    const auto store = [&](RunId run, RunId parent) { builder.setParent(run, parent); };
    for (const LaneId lane : clues.lanes)
        forEachParent(profile.runs, profile.lanes[lane].runs, mayBeParent, store);
}

RunId opAt(const Profile& profile, const Clues& clues, LaneId lane, Ticks time)
{
    const auto mayBeParent = [&](RunId run) { return clues.mayBeParent(run); };
    return innermostAt(profile.runs, profile.lanes[lane].runs, time, mayBeParent, profile.runs.parent);
}

void computeSelfTimes(ProfileBuilder& builder, LaneId lane)
{
    const Runs& runs = builder.profile().runs;
    const IdRange<RunId> range = builder.profile().lanes[lane].runs;
    if (range.empty())
        return;
    const auto credit = [&](RunId run, Ticks ticks) { builder.setSelfTime(run, runs.self[run] + ticks); };
    sweepSelfTime(runs, range, runs.start[RunId(range.first)], std::numeric_limits<Ticks>::max(), credit);
}

PathId OpenScopes::around(Ticks start, Ticks duration)
{
    const Ticks middle = start + duration / 2;
    while (!m_open.empty() && m_open.back().end <= middle)
        m_open.pop_back();
    return m_open.empty() ? PathId() : m_open.back().path;
}

} // namespace opscope
