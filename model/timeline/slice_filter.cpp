#include "timeline/slice_filter.h"

namespace opscope {

namespace {

Column<RunId, bool> runsInRows(const Report& report)
{
    Column<NodeId, bool> isShown(report.tree->nodes.size());
    for (const Row& row : report.rows)
        isShown[row.node] = true;
    Column<RunId, bool> runs(report.profile().runs.size());
    for (const RunId run : report.nodeOfRun.ids())
        runs[run] = report.nodeOfRun[run] && isShown[report.nodeOfRun[run]];
    return runs;
}

} // namespace

SliceFilter::SliceFilter(const Report& report, Settings settings)
    : m_profile(report.profile()), m_settings(settings), m_period(m_profile, report.options.step), m_end(m_profile.end),
      m_shortestPicos(report.options.minimumOf(Figure::Time)), m_startNames(report.options.startNames),
      m_show(report.options.showNames), m_hide(report.options.hideNames), m_shownOps(m_profile.ops.size())
{
    if (const StepId step = m_period.step()) {
        m_start = m_profile.steps[step].extent.start;
        m_end = m_profile.steps[step].extent.end;
    }
    for (const Row& row : report.rows) {
        for (const OpId op : report.tree->membersOf(row.node))
            m_shownOps[op] = report.accounting->counts(op) ? 1 : 0;
    }
    if (report.view->splitsOps())
        m_shownRuns = runsInRows(report);
    for (const Device& device : m_profile.devices)
        m_accountedDevices.push_back(report.accounting->matchesDevice(m_profile.strings[device.name]) ? 1 : 0);
}

bool SliceFilter::shows(RunId run)
{
    const Runs& runs = m_profile.runs;
    // A slice that belongs to no step, such as a Python frame, is shown with each step that it overlaps.
    const bool goesByTime = !runs.step[run] && !runs.isSummed(run) && m_period.step();
    const bool overlapsStep = runs.start[run] < m_end && runs.end(run) > m_start;
    const bool isInPeriod = goesByTime ? overlapsStep : m_period.holds(runs.step[run]);
    if (!isInPeriod)
        return false;
    if (m_shownRuns)
        return (*m_shownRuns)[run];
    return runs.op[run] ? shows(runs.op[run]) : showsOther(run);
}

bool SliceFilter::showsOther(RunId run)
{
    const Runs& runs = m_profile.runs;
    if (runs.kind[run] == RunKind::PythonFrame && !m_settings.pythonFrames)
        return false;
    const DeviceId device = m_profile.lanes[runs.lane[run]].device;
    if (m_accountedDevices[device] == 0)
        return false;
    const Wide durationPicos = Wide{runs.duration[run]} * m_profile.picosPerTick();
    if (durationPicos < m_shortestPicos)
        return false;
    const std::string_view name = m_profile.strings[runs.name[run]];
    return m_nameVerdicts.get(
        runs.name[run], [&] { return m_startNames.matches(name) && m_show.matches(name) && !m_hide.matches(name); });
}

} // namespace opscope
