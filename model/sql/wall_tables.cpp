// Defines the tables of where the wall time goes: `gap` and `critical_path`.

#include "schedule/blame.h"
#include "schedule/idle_causes.h"
#include "sql/listing.h"
#include "sql/path_rows.h"
#include "sql/schema.h"

namespace opscope {
namespace {

struct GapRow {
    StringId accelerator;
    RankId rank;
    Gap gap;
};

/// Measures the accelerators from the first step to the last, so that a gap from one step into the next stays whole.
std::vector<AcceleratorUse> acceleratorsThroughSteps(const Profile& profile)
{
    Coverage coverage = coverageOfAllSteps(profile);
    for (RankCoverage& rank : coverage) {
        const IntervalSet windows = rank.windows();
        rank.parts = {{.time = {windows.all().front().start, windows.all().back().end}}};
    }
    return measureAccelerators(profile, coverage);
}

std::vector<GapRow> listGaps(const SqlSource& source)
{
    const Profile& profile = source.profile();
    if (profile.isPartialExport)
        throw UsageError(
            "this export may lack some of its kernels, so its gaps are unknown; open the recording itself");
    std::vector<GapRow> rows;
    for (const AcceleratorUse& accelerator : acceleratorsThroughSteps(profile)) {
        for (const Gap& gap : accelerator.gaps)
            rows.push_back({accelerator.name, accelerator.rank, gap});
    }
    std::ranges::sort(rows, {}, [](const GapRow& row) { return std::pair(row.accelerator.index, row.gap.time.start); });
    return rows;
}

/// Returns the cause of each gap, in the order of `listGaps`.
std::vector<ExplainedGap> listCausesOfGaps(const SqlSource& source)
{
    const Coverage coverage = coverageOfAllSteps(source.profile());
    std::vector<ExplainedGap> gaps = explainGaps(*source.index, acceleratorsThroughSteps(source.profile()), coverage,
                                                 source.progress, std::numeric_limits<std::size_t>::max());
    std::ranges::sort(gaps, {},
                      [](const ExplainedGap& gap) { return std::pair(gap.accelerator.index, gap.time.start); });
    return gaps;
}

std::vector<PathRow> listPathRows(const SqlSource& source)
{
    std::vector<PathRow> rows;
    forEachPathRow(source, [&](const PathRow& row) { rows.push_back(row); });
    return rows;
}

ColumnReader readStacksOfPath(const SqlSource& source)
{
    return [&profile = source.profile(), &calls = callTreeOf(*source.index, source.progress),
            &rows = rowsIn<PathRow, listPathRows>(source)](std::size_t row) {
        return sqlId(stackOf(profile, calls, rows[row].owner));
    };
}

} // namespace

SqlTable gapTable()
{
    using enum SqlType;
    using Gaps = Listing<GapRow, listGaps>;
    using Causes = Listing<ExplainedGap, listCausesOfGaps>;
    const ColumnOpener previous = Gaps::read([](const GapRow& row) { return sqlId(row.gap.previous); });
    const ColumnOpener next = Gaps::read([](const GapRow& row) { return sqlId(row.gap.next); });
    const ColumnOpener onHost = Causes::read([](const ExplainedGap& gap) { return sqlId(gap.hostSlice); });
    const ColumnOpener& ops = sliceTable().find("op")->open;
    const auto stepOf = [](const Profile& profile, const GapRow& row) {
        return sqlId(stepAt(profile, row.rank, row.gap.time.start + row.gap.time.length() / 2));
    };
    const std::vector<SqlColumn> columns{
        {"id", RowNumber, "The gap's id.", readRowNumbers},
        {"ts", Time, "Its start.",
         lookedUp(Gaps::read([](const GapRow& row) { return row.gap.time.start; }), readMoments)},
        {"dur", Integer, "Its length.",
         lookedUp(Gaps::read([](const GapRow& row) { return row.gap.time.length(); }), readLengths)},
        {"rank", Integer, "The number of its rank.",
         lookedUp(Gaps::read([](const GapRow& row) { return sqlId(row.rank); }), readRankNumbers)},
        {"step", Integer, "The step that holds its middle.", lookedUp(Gaps::read(stepOf), readStepNumbers)},
        {"accelerator", Text, "The accelerator that idles.",
         lookedUp(Gaps::read([](const GapRow& row) { return sqlId(row.accelerator); }), readStrings)},
        {"previous_slice_id", Key, "The kernel or copy that ends where the gap begins.", previous, true},
        {"previous_op", Text, "The op that launched the work before the gap.", lookedUp(previous, ops)},
        {"next_slice_id", Key, "The kernel or copy that ends the gap.", next, true},
        {"next_op", Text, "The op that launched the work after the gap.", lookedUp(next, ops)},
        {"host_slice_id", Key, "The slice of the op that the host was in for most of the gap.", onHost, true},
        {"host_op", Text, "The type of the op that the host was in.", lookedUp(onHost, ops)},
        {"line", Text, "The function or line that the gap is charged to, as in the summary.",
         lookedUp(Causes::read([](const ExplainedGap& gap) { return sqlId(gap.frame); }), readFrameLabels)},
        {"is_queued", Integer, "1 if the next work was launched by the gap's middle, so that the host is not to blame.",
         Causes::read([](const ExplainedGap& gap) { return sqlInteger(gap.hasQueuedWork); })},
    };
    return {
        "gap",
        "Each time in which all streams of an accelerator idle. If there are steps, it covers the first to the last.",
        1e5, Gaps::count, columns};
}

SqlTable criticalPathTable()
{
    using enum SqlType;
    using Path = Listing<PathRow, listPathRows>;
    const ColumnOpener slices = Path::read([](const PathRow& row) { return sqlId(row.slice()); });
    const std::vector<SqlColumn> columns{
        {"ts", Time, "The segment's start.",
         lookedUp(Path::read([](const PathRow& row) { return row.time.start; }), readMoments)},
        {"dur", Integer, "Its length.",
         lookedUp(Path::read([](const PathRow& row) { return row.time.length(); }), readLengths)},
        {"rank", Integer, "The rank whose path it is on. While that rank waits for another, the slice is the other's.",
         lookedUp(Path::read([](const PathRow& row) { return sqlId(row.rank); }), readRankNumbers)},
        {"step", Integer, "The step whose wall time it is part of.",
         lookedUp(Path::read([](const PathRow& row) { return sqlId(row.step); }), readStepNumbers)},
        {"activity", Text,
         "`compute`, `communication`, `copy`, `launching`, `cpu_compute`, `python`, `input` or `waiting`, as in the "
         "summary.",
         Path::read([](const PathRow& row) { return kActivities[static_cast<std::size_t>(row.owner.activity)].key; })},
        {"slice_id", Key, "The op, kernel or Python call that owns it, if any was recorded.", slices, true},
        {"op", Text, "The type of the op that owns it.", lookedUp(slices, sliceTable().find("op")->open)},
        {"line", Text, "Its line, as in `slice`.", lookedUp(readStacksOfPath, readOwnLines)},
    };
    return {"critical_path", "Each segment of what holds a step up. A rank's segments add up to its wall time.", 1e6,
            Path::count, columns};
}

} // namespace opscope
