#pragma once

#include "readers/pytorch/kineto_gpus.h"
#include "readers/trace/events.h"

namespace opscope {

/// Reads the `[memory]` instants, which are allocations, releases and failed allocations.
class KinetoMemory {
public:
    explicit KinetoMemory(Events& events);

    /// Puts the instants in order of time, and finds the slice around each. It reads only marks, times and parents.
    void placeInstants(const SliceRelations& relations);
    /// Turns the placed instants into a counter for each device, and charges each to the op around it. The host's
    /// slices must have their ops.
    void addCounters(KinetoGpus& gpus) const;

private:
    using InstantId = Id<struct MemoryInstantTag>;

    Events& m_events;
    StringId m_memoryName;
    StringId m_failureName;
    Column<InstantId, const Mark*> m_instants;
    Column<InstantId, SliceId> m_slicesAround;
};

} // namespace opscope
