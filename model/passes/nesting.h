#pragma once

#include "base/input_limits.h"
#include "passes/clues.h"
#include "profile/builder.h"

/// Which slices lie around which. Everything here needs sorted runs.
namespace opscope {

/// Calls `store(run, parent)` for each run of `lane`. The parent is the latest-started run that passes `mayBeParent`
/// and has not ended at the run's start; it may be none.
template <class Test, class Store>
void forEachParent(const Runs& runs, IdRange<RunId> lane, Test mayBeParent, Store store)
{
    std::vector<RunId> open;
    for (const RunId run : lane) {
        while (!open.empty() && runs.end(open.back()) <= runs.start[run])
            open.pop_back();
        store(run, open.empty() ? RunId() : open.back());
        if (mayBeParent(run))
            open.push_back(run);
    }
}

/// The innermost run of `lane` that passes `mayBeParent` and holds `time`, its end included. `parents` are those that
/// `forEachParent` gave for the same test. Throws `FileError` rather than climb more levels than a scope may have.
template <class Test, class Parents>
RunId innermostAt(const Runs& runs, IdRange<RunId> lane, Ticks time, Test mayBeParent, const Parents& parents)
{
    RunId run = runs.lastStartedBy(lane, time);
    if (run && !mayBeParent(run))
        run = parents[run];
    for (std::uint32_t levels = 1; run && runs.end(run) < time; ++levels) {
        limits::checkScopeDepth(levels);
        run = parents[run];
    }
    return run;
}

/// The pass that gives each run its parent.
void findParents(ProfileBuilder& builder, const Clues& clues);
/// The innermost op or call at `time`, once `findParents` has run.
RunId opAt(const Profile& profile, const Clues& clues, LaneId lane, Ticks time);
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
