#pragma once

#include "readers/trace/events.h"

#include <set>

namespace opscope {

/// What the lines of an XSpace hold. Its planes are the processes of `Events`, and its lines the threads.
class XSpaceLines {
public:
    /// The lines that hold real work. All others repeat or overlap it.
    enum class Work : std::uint8_t { None, Host, GpuStream, TpuOps };

    /// Gives each lane its device.
    explicit XSpaceLines(Events& events);

    static bool isPlaneName(std::string_view process);

    Work workOf(LaneId lane) const { return m_work[lane]; }
    /// On a renamed stream, CUPTI's own overhead lies between the kernels and is no work.
    Work workOf(SliceId slice) const;
    /// The event that holds the start of `slice` on the `XLA Modules` line, or the `Steps` line, of the same plane.
    SliceId moduleAround(SliceId slice) const;
    SliceId stepAround(SliceId slice) const { return eventAround(m_stepLines, slice); }

private:
    using LineOfPlane = std::map<std::uint32_t, LaneId>;

    void classify(LaneId lane);
    bool isLaunchedWork(SliceId slice) const;
    bool isRenamedStream(LaneId lane) const;
    SliceId eventAround(const LineOfPlane& lines, SliceId slice) const;

    Events& m_events;
    Column<LaneId, Work> m_work;
    std::set<LaneId> m_renamedStreams;
    std::set<LaneId> m_sparseCoreLines;
    LineOfPlane m_moduleLines;
    LineOfPlane m_sparseCoreModuleLines;
    LineOfPlane m_stepLines;
};

} // namespace opscope
