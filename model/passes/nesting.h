#pragma once

#include "base/input_limits.h"
#include "passes/slice_relations.h"
#include "profile/builder.h"

/// These functions work out which slices lie around which. All of them need sorted slices.
namespace opscope {

/// Calls `store(slice, parent)` for each slice of `lane`. The parent is the latest-started slice that passes
/// `mayBeParent` and has not ended when its child starts. It is none if there is no such slice.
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

/// Returns the innermost slice of `lane` that passes `mayBeParent` and holds `time`, or none. A slice holds its own
/// end. `parents` are those that `forEachParent` gave for the same test. Throws `FileError` rather than climb more
/// levels than a scope may have.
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

/// Gives each slice its parent.
void findParents(ProfileBuilder& builder, const SliceRelations& relations);
/// Returns the innermost op or call at `time`, or none. `findParents` must have run.
SliceId opAt(const Profile& profile, const SliceRelations& relations, LaneId lane, Ticks time);
/// Works out the self time of each of the lane's summed slices. Their self times must be 0 beforehand.
void computeSelfTimes(ProfileBuilder& builder, LaneId lane);

/// Tracks the scopes that are open on one lane, for slices that come in order of start.
class OpenScopes {
public:
    /// Returns the innermost scope that holds the middle of the slice, or none. It goes by the middle because clocks
    /// that round make neighbours overlap a little, and that must not put one inside the other.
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
