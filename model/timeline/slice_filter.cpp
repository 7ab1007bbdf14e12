#include "timeline/slice_filter.h"

#include "steps/step_times.h"

namespace opscope {

namespace {

Column<SliceId, bool> slicesInRows(const Report& report)
{
    Column<NodeId, bool> isShown(report.tree->nodes.size());
    for (const Row& row : report.rows)
        isShown[row.node] = true;
    Column<SliceId, bool> slices(report.profile().slices.size());
    for (const SliceId slice : report.nodeOfSlice.ids())
        slices[slice] = report.nodeOfSlice[slice] && isShown[report.nodeOfSlice[slice]];
    return slices;
}

} // namespace

SliceFilter::SliceFilter(const Report& report, Settings settings)
    : m_profile(report.profile()), m_settings(settings), m_period(m_profile, report.options.step), m_end(m_profile.end),
      m_typicalStepTicks(m_profile.end), m_longestStepTicks(m_profile.end),
      m_shortestPicos(report.options.minimumOf(Figure::Time)), m_startNames(report.options.startNames),
      m_show(report.options.showNames), m_hide(report.options.hideNames), m_shownOps(m_profile.ops.size())
{
    if (const StepId step = m_period.step()) {
        m_start = m_profile.steps[step].extent.start;
        m_end = m_profile.steps[step].extent.end;
    }
    if (settings.isBrief && !m_profile.steps.empty()) {
        m_typicalStepTicks = m_profile.steps[typicalStep(m_profile)].window.length();
        m_longestStepTicks = 0;
        for (const Step& step : m_profile.steps)
            m_longestStepTicks = std::max(m_longestStepTicks, step.window.length());
    }
    for (const Row& row : report.rows) {
        for (const OpId op : report.tree->membersOf(row.node))
            m_shownOps[op] = report.accounting->counts(op) ? 1 : 0;
    }
    if (report.view->splitsOps())
        m_shownSlices = slicesInRows(report);
    for (const Device& device : m_profile.devices)
        m_accountedDevices.push_back(report.accounting->matchesDevice(m_profile.strings[device.name]) ? 1 : 0);
}

bool SliceFilter::isInPeriod(SliceId slice) const
{
    const Slices& slices = m_profile.slices;
    // A slice that belongs to no step, such as a Python frame, is shown with each step that it overlaps.
    const bool goesByTime = !slices.step[slice] && !slices.isSummed(slice) && !m_period.holds(StepId());
    return goesByTime ? slices.start[slice] < m_end && slices.end(slice) > m_start : m_period.holds(slices.step[slice]);
}

bool SliceFilter::shows(SliceId slice)
{
    const Slices& slices = m_profile.slices;
    if (!isInPeriod(slice))
        return false;
    if (m_shownSlices)
        return (*m_shownSlices)[slice];
    return slices.op[slice] ? shows(slices.op[slice]) : showsOther(slice);
}

bool SliceFilter::showsFrame(FrameId frame) const
{
    if (m_settings.frames != Frames::Own)
        return m_settings.frames == Frames::All;
    return frame && (!m_profile.frames[frame].isLibrary || frame == m_settings.selectedFrame);
}

/// A frame only wraps steps if it outlasts any step, or if the frame or annotation right inside it fills a step too.
bool SliceFilter::onlyWrapsSteps(SliceId frame) const
{
    const Slices& slices = m_profile.slices;
    const Ticks mostOfStep = m_typicalStepTicks - m_typicalStepTicks / 10;
    if (slices.duration[frame] < mostOfStep || m_profile.frameOf(frame) == m_settings.selectedFrame)
        return false;
    if (slices.duration[frame] / 2 > m_longestStepTicks)
        return true;
    constexpr std::uint32_t kMostSlicesTried = 200;
    const std::uint32_t last =
        std::min(m_profile.lanes[slices.lane[frame]].slices.last, frame.index + kMostSlicesTried);
    for (SliceId inner(frame.index + 1); inner.index < last && slices.start[inner] < slices.end(frame); ++inner.index) {
        const bool isHidden = slices.kind[inner] == SliceKind::PythonFrame && !showsFrame(m_profile.frameOf(inner));
        if (slices.duration[inner] >= mostOfStep && !isHidden && !slices.isSummed(inner))
            return true;
    }
    return false;
}

bool SliceFilter::showsOther(SliceId slice)
{
    const Slices& slices = m_profile.slices;
    if (slices.kind[slice] == SliceKind::PythonFrame &&
        (!showsFrame(m_profile.frameOf(slice)) || (m_settings.isBrief && onlyWrapsSteps(slice))))
        return false;
    const DeviceId device = m_profile.lanes[slices.lane[slice]].device;
    if (m_accountedDevices[device] == 0)
        return false;
    const Wide durationPicos = Wide{slices.duration[slice]} * m_profile.picosPerTick();
    if (durationPicos < m_shortestPicos)
        return false;
    const std::string_view name = m_profile.strings[slices.name[slice]];
    return m_nameVerdicts.get(slices.name[slice], [&] {
        return m_startNames.matches(name) && m_show.matches(name) && !m_hide.matches(name);
    });
}

} // namespace opscope
