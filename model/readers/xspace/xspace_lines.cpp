#include "readers/xspace/xspace_lines.h"

#include "base/text.h"
#include "readers/xspace/xspace_keys.h"

#include <re2/re2.h>

namespace opscope {
namespace {

/// Returns a pattern that captures a plane's name, and G or T for an accelerator. An export puts a host before the
/// name.
const RE2& planeName()
{
    static const RE2 kPlane(R"((?:^| )(/host:CPU|/device:([GT])PU:\d+)(?: |$))");
    return kPlane;
}

/// Says whether XProf derived the line from others. It gives such lines ids from 0xdeadbeef on, signed or not.
bool isDerivedLine(std::string_view id)
{
    constexpr std::uint32_t kFirstDerived = 0xdeadbeef;
    constexpr std::uint32_t kDerivedCount = 290;
    const std::int64_t number = text::toInteger(id).value_or(0);
    const bool fits32Bits = number >> 32 == 0 || number >> 32 == -1;
    return fits32Bits && static_cast<std::uint32_t>(number) - kFirstDerived < kDerivedCount;
}

} // namespace

XSpaceLines::XSpaceLines(Events& events) : m_events(events), m_work(events.lanes().last, Work::None)
{
    for (const LaneId lane : events.lanes())
        classify(lane);
    events.placeOtherLanes(DeviceRole::Other);
}

bool XSpaceLines::isPlaneName(std::string_view process)
{
    return RE2::PartialMatch(process, planeName());
}

bool XSpaceLines::isLaunchedWork(SliceId slice) const
{
    return m_events.number(slice, xspace::kCorrelation).value_or(0) > 0 ||
           m_events.textId(slice, xspace::kKernelDetails) || m_events.textId(slice, xspace::kCopyDetails);
}

/// Says whether a GPU's line is a stream although it is not called one. The profiler calls a whole stream
/// `CUPTI overhead` if it holds one such event, and a stream may have a name of its own. The lines that XProf derives
/// are not streams. They are known by their ids, or in an export by their names.
bool XSpaceLines::isRenamedStream(LaneId lane) const
{
    static const RE2 kDerived("Steps|Source code|Launch Stats|(Async )?XLA .*|(TensorFlow|Framework) .*");
    const ProfileBuilder& builder = m_events.builder;
    if (isDerivedLine(builder[m_events.thread(lane).id]) || RE2::FullMatch(builder[m_events.lane(lane).name], kDerived))
        return false;
    for (const SliceId slice : m_events.lane(lane).slices) {
        if (isLaunchedWork(slice))
            return true;
    }
    return false;
}

XSpaceLines::Work XSpaceLines::workOf(SliceId slice) const
{
    const LaneId lane = m_events.slices.lane[slice];
    const bool isOverhead =
        m_work[lane] == Work::GpuStream && m_renamedStreams.contains(lane) && !isLaunchedWork(slice);
    return isOverhead ? Work::None : m_work[lane];
}

SliceId XSpaceLines::moduleAround(SliceId slice) const
{
    const bool isOnSparseCore = m_sparseCoreLines.contains(m_events.slices.lane[slice]);
    return eventAround(isOnSparseCore ? m_sparseCoreModuleLines : m_moduleLines, slice);
}

void XSpaceLines::classify(LaneId lane)
{
    std::string plane;
    std::string letter;
    if (!RE2::PartialMatch(m_events.processName(lane), planeName(), &plane, &letter))
        return;
    ProfileBuilder& builder = m_events.builder;
    const Thread& thread = m_events.thread(lane);
    const std::string_view line = builder[m_events.lane(lane).name];
    const bool isHost = letter.empty();

    if (letter == "G" && !line.starts_with("Stream #") && isRenamedStream(lane))
        m_renamedStreams.insert(lane);
    if (letter == "T" && line == "Sparse Core Ops")
        m_sparseCoreLines.insert(lane);

    if (isHost && !thread.async && !isDerivedLine(builder[thread.id]))
        m_work[lane] = Work::Host;
    else if (letter == "G" && (line.starts_with("Stream #") || m_renamedStreams.contains(lane)))
        m_work[lane] = Work::GpuStream;
    else if (letter == "T" && (line == "XLA Ops" || m_sparseCoreLines.contains(lane)))
        m_work[lane] = Work::TpuOps;
    else if (line == "Sparse Core Modules")
        m_sparseCoreModuleLines[thread.process] = lane;
    else if (line == "XLA Modules")
        m_moduleLines[thread.process] = lane;
    else if (line == "Steps")
        m_stepLines[thread.process] = lane;

    const DeviceRole role = isHost ? DeviceRole::Host : DeviceRole::Execution;
    const DeviceId device = m_events.device(lane, text::lowered(plane), role, plane);
    builder.placeLane(lane, device);
    if (const GpuId gpu = m_events.process(lane).gpu)
        builder.setGpu(device, gpu);
}

SliceId XSpaceLines::eventAround(const LineOfPlane& lines, SliceId slice) const
{
    const Slices& slices = m_events.slices;
    const auto line = lines.find(m_events.thread(slices.lane[slice]).process);
    if (line == lines.end())
        return {};
    const SliceId latest = slices.lastStartedBy(m_events.lane(line->second).slices, slices.start[slice]);
    return latest && slices.end(latest) >= slices.start[slice] ? latest : SliceId();
}

} // namespace opscope
