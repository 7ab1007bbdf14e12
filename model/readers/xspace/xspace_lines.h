#pragma once

#include "readers/trace/events.h"

#include <set>

namespace opscope {

/// Says what the lines of an XSpace hold. Its planes are the processes of `Events`, and its lines are the threads.
class XSpaceLines {
public:
    /// Says what real work a line holds. Lines with `None` only repeat or overlap the work of others.
    enum class Work : std::uint8_t { None, Host, GpuStream, TpuOps };

    /// Gives each lane its device.
    explicit XSpaceLines(Events& events);

    static bool isPlaneName(std::string_view process);

    Work workOf(LaneId lane) const { return m_work[lane]; }
    /// Returns the work of the slice's line, except for CUPTI's own overhead. On a renamed stream that lies between the
    /// kernels, and is not work.
    Work workOf(SliceId slice) const;
    /// Returns the event on the `XLA Modules` line of the same plane that holds the start of `slice`, or none. A sparse
    /// core's ops use the `Sparse Core Modules` line instead.
    SliceId moduleAround(SliceId slice) const;
    /// Returns the event on the `Steps` line of the same plane that holds the start of `slice`, or none.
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
