#include "analysis/findings/inspection.h"

#include "base/memo.h"
#include "passes/work_names.h"

namespace opscope {
namespace {

/// The scopes that have accelerator work in or below them, and so only prepare it.
Column<PathId, bool> acceleratedPaths(const Profile& profile)
{
    const Runs& runs = profile.runs;
    Column<PathId, bool> accelerated(profile.paths.size());
    for (const RunId run : runs.ids()) {
        if (!runs.isSummed(run) || !profile.deviceOf(run).accelerator)
            continue;
        for (PathId path = profile.ops[runs.op[run]].path; path && !accelerated[path];
             path = profile.paths[path].parent)
            accelerated[path] = true;
    }
    return accelerated;
}

std::map<StringId, Figures> findHostOnlyTypes(const Profile& profile, const Column<OpId, Figures>& figures)
{
    const Column<PathId, bool> accelerated = acceleratedPaths(profile);
    Memo<StringId, WorkKind> kinds;
    std::map<StringId, Figures> byType;
    for (const OpId id : profile.ops.ids()) {
        const Op& op = profile.ops[id];
        if (accelerated[op.path] || op.role != OpRole::Operator)
            continue;
        if (kinds.get(op.type, [&] { return kindOfHostOp(profile.strings[op.type]); }) == WorkKind::Compute)
            byType[op.type] += figures[id];
    }
    return byType;
}

} // namespace

Inspection::Inspection(const Summary& of, const Period& inPeriod, const Coverage& trusted)
    : summary(of), profile(of.profile()), period(inPeriod), coverage(trusted),
      accelerators(measureAccelerators(profile, trusted)), m_opFigures(of.index->opFigures(inPeriod))
{
    for (const Figures& figures : *m_opFigures)
        m_allOps += figures;
    // A graph says where its ops were placed. A trace shows that only by their kernels, so it must have some.
    if (summary.hasAccelerator && (!accelerators.empty() || !profile.runsPython))
        m_hostOnlyTypes = findHostOnlyTypes(profile, *m_opFigures);
}

double Inspection::shareOfOps(const Figures& figures) const
{
    return m_allOps[Figure::Time] == 0 ? 0 : micros(figures) / micros(m_allOps);
}

Inspection::HostWait Inspection::hostTimeIn(WorkKind kind) const
{
    const Runs& runs = profile.runs;
    Intervals spans;
    std::set<StringId> types;
    period.forEachRun([&](RunId run, Ticks) {
        if (runs.kind[run] == RunKind::Cpu && runs.work[run] == kind) {
            spans.push_back({runs.start[run], runs.end(run)});
            types.insert(profile.ops[runs.op[run]].type);
        }
    });

    HostWait wait{.waited = coverage.front().windows().covered(unionOf(std::move(spans))), .link = linkToTypes(types)};
    wait.atStake = wait.waited;
    for (const AcceleratorUse& use : accelerators)
        wait.atStake = std::min(wait.atStake, use.idle);
    return wait;
}

std::string Inspection::describeWallTime(Ticks ticks) const
{
    return fmt::format("{} ({} of the wall time)", summary.describe(summary.perStep(ticks)),
                       wholePercent(summary.shareOfWall(ticks)));
}

std::string Inspection::describeOps(const Figures& figures) const
{
    return fmt::format("{} take {}, {} of all op time.", units::counted(figures[Figure::Ops], "such op"),
                       summary.describe(micros(figures)), wholePercent(shareOfOps(figures)));
}

Link Inspection::linkToTypes(const std::set<StringId>& types) const
{
    std::vector<std::string> regexes;
    regexes.reserve(types.size());
    for (const StringId type : types)
        regexes.push_back(regexFor(profile.strings[type]));
    return {&kOpView, {"-show_name_regexes", fmt::to_string(fmt::join(regexes, ","))}};
}

} // namespace opscope
