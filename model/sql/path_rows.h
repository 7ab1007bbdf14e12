#pragma once

#include "schedule/critical_path.h"
#include "sql/table.h"

namespace opscope {

/// Returns the wall time that SQL's tables cover, which is that of `-step all`.
inline Coverage coverageOfAllSteps(const Profile& profile)
{
    return coverageOf(profile, Period(profile, {StepChoice::Kind::All}));
}

/// The part of a segment of one rank's critical path that lies in one step.
struct PathRow {
    Interval time;
    Owner owner;
    RankId rank;
    StepId step;

    /// Returns the op, kernel or Python call that owns the time, or none if nothing was recorded then.
    SliceId slice() const { return owner.slice ? owner.slice : owner.frame; }
};

template <class Use>
void forEachPathRow(const SqlSource& source, Use use)
{
    const CriticalPath& path = criticalPathOf(*source.index, source.progress);
    for (const RankCoverage& rank : coverageOfAllSteps(source.profile())) {
        for (const RankCoverage::Part& part : rank.parts) {
            forEachSegmentIn(path, rank.rank, IntervalSet({part.time}), [&](const PathSegment& segment, Ticks) {
                use(PathRow{overlapOf(segment.time, part.time), segment.owner, rank.rank, part.step});
            });
        }
    }
}

} // namespace opscope
