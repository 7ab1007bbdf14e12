#pragma once

#include "base/input_limits.h"
#include "passes/slice_relations.h"
#include "profile/builder.h"

/// Which slices lie around which. Everything here needs sorted runs.
namespace opscope {

/// Calls `store(slice, parent)` for each run of `lane`. The parent is the latest-started run that passes `mayBeParent`
/// and has not ended at the run's start; it may be none.
template <class Test, class Store>
void forEachParent(const Slices& slices, IdRange<SliceId> lane, Test mayBeParent, Store store)
{
    std::vector<SliceId> open;
    for (const SliceId slice : lane) {
        while (!open.empty() && slices.end(open.back()) <= slices.start[slice])
            open.pop_back();
        store(slice, open.empty() ? SliceId() : open.back());
        if (mayBeParent(slice))
            open.push_back(slice);
    }
}

/// The innermost run of `lane` that passes `mayBeParent` and holds `time`, its end included. `parents` are those that
/// `forEachParent` gave for the same test. Throws `FileError` rather than climb more levels than a scope may have.
template <class Test, class Parents>
SliceId innermostAt(const Slices& slices, IdRange<SliceId> lane, Ticks time, Test mayBeParent, const Parents& parents)
{
    SliceId slice = slices.lastStartedBy(lane, time);
    if (slice && !mayBeParent(slice))
        slice = parents[slice];
    for (std::uint32_t levels = 1; slice && slices.end(slice) < time; ++levels) {
        limits::checkScopeDepth(levels);
        slice = parents[slice];
    }
    return slice;
}

/// The pass that gives each run its parent.
void findParents(ProfileBuilder& builder, const SliceRelations& relations);
/// The innermost op or call at `time`, once `findParents` has run.
SliceId opAt(const Profile& profile, const SliceRelations& relations, LaneId lane, Ticks time);
/// Sets the self time of each of the lane's summed runs.
void computeSelfTimes(ProfileBuilder& builder, LaneId lane);

/// The scopes that are open on one lane, for slices that come in order of start.
class OpenScopes {
public:
    /// The innermost scope that holds the middle of the slice. Clocks that round make neighbours overlap a little,
    /// and that must not put one inside the other.
    PathId around(Ticks start, Ticks duration);
    void open(PathId path, Ticks end) { m_open.push_back({path, end}); }

private:
    struct Scope {
        PathId path;
        Ticks end = 0;
    };

    std::vector<Scope> m_open;
};

} // namespace opscope
