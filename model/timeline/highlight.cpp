#include "timeline/highlight.h"
#include "profile/intervals.h"
#include "schedule/critical_path.h"

#include <algorithm>

namespace opscope {

Highlight highlightWhere(const Timeline& timeline, const Progress& progress, const std::function<bool(RunId)>& test)
{
    const Runs& runs = timeline.profile().runs;
    Highlight highlight{{}, Column<SliceRowId, SliceRow>(timeline.rows.size())};
    for (const RunId run : runs.ids()) {
        progress.check();
        if (!test(run))
            continue;
        highlight.runs.push_back(run);
        if (const SliceRowId row = timeline.rowOf[run])
            highlight.rows[row].runs.push_back(run);
    }
    for (SliceRow& row : highlight.rows)
        row.buildLevels(runs);
    std::stable_sort(highlight.runs.begin(), highlight.runs.end(),
                     [&](RunId a, RunId b) { return runs.start[a] < runs.start[b]; });
    return highlight;
}

Highlight highlightOps(const Timeline& timeline, const std::vector<OpId>& ops, const Progress& progress)
{
    const Runs& runs = timeline.profile().runs;
    Column<OpId, bool> wanted(timeline.profile().ops.size());
    for (const OpId op : ops)
        wanted[op] = true;
    return highlightWhere(timeline, progress, [&](RunId run) { return runs.isSummed(run) && wanted[runs.op[run]]; });
}

Highlight highlightRuns(const Timeline& timeline, const std::vector<RunId>& runs, const Progress& progress)
{
    Column<RunId, bool> wanted(timeline.profile().runs.size());
    for (const RunId run : runs)
        wanted[run] = true;
    return highlightWhere(timeline, progress, [&](RunId run) { return static_cast<bool>(wanted[run]); });
}

Highlight highlightCriticalPath(const Timeline& timeline, const Progress& progress)
{
    const Runs& runs = timeline.profile().runs;
    Column<RunId, Ticks> timeOnPath(runs.size());
    std::vector<std::vector<Highlight::PathPart>> paths;
    for (const std::vector<PathStretch>& ofRank : criticalPathOf(*timeline.index, progress).ranks) {
        std::vector<Highlight::PathPart>& parts = paths.emplace_back();
        for (const PathStretch& stretch : ofRank) {
            const Owner& owner = stretch.owner;
            const RunId run = owner.frame && (!owner.run || timeline.rowOf[owner.frame]) ? owner.frame : owner.run;
            // The delay before a kernel is the kernel's too, but lies outside its slice.
            const Interval time = run ? overlapOf(stretch.time, {runs.start[run], runs.end(run)}) : Interval();
            if (time.length() == 0)
                continue;
            timeOnPath[run] += time.length();
            if (timeline.rowOf[run])
                parts.push_back({time, run});
        }
    }
    Highlight highlight =
        highlightWhere(timeline, progress, [&](RunId run) { return timeOnPath[run] > runs.duration[run] / 2; });
    highlight.paths = std::move(paths);
    return highlight;
}

} // namespace opscope
