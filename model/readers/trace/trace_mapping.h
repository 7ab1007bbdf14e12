#pragma once

#include "passes/clues.h"
#include "passes/op_table.h"
#include "profile/builder.h"

namespace opscope {

/// What one producer's slices mean. It is asked twice, and the trace passes run in between.
class TraceMapping {
public:
    virtual ~TraceMapping() = default;

    /// Gives each lane its device, marks the Python frames, and fills in `clues`.
    virtual void findClues(Clues& clues) = 0;
    /// Makes runs executions of ops, with their self times. By now they have their parents, launchers and steps. Work
    /// on a stream that is left without an op goes to the op that launched it.
    virtual void nameOps(const Clues& clues, OpTable& ops) = 0;
};

/// Applies `mapping` and the trace passes to the sorted slices of one file.
void runTracePasses(ProfileBuilder& builder, IdRange<RunId> runs, IdRange<LaneId> lanes, const Clock& clock,
                    TraceMapping& mapping);

} // namespace opscope
