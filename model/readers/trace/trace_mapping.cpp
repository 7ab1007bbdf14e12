#include "readers/trace/trace_mapping.h"

#include "passes/device_times.h"
#include "passes/launches.h"
#include "passes/nesting.h"
#include "steps/step_passes.h"

namespace opscope {

void runTracePasses(ProfileBuilder& builder, IdRange<RunId> runs, IdRange<LaneId> lanes, const Clock& clock,
                    TraceMapping& mapping)
{
    Clues clues(runs, lanes);
    mapping.findClues(clues);
    builder.progress().check();

    findParents(builder, clues);
    linkLaunches(builder, clues);
    endRunawayKernels(builder, clues, clock);
    correctEarlyClocks(builder, clues, clock);
    findSteps(builder, clues);
    builder.progress().check();

    OpTable ops(builder);
    mapping.nameOps(clues, ops);
    chargeToLaunchingOps(builder, clues, ops);
    ops.noteUnattributed(clock);
}

} // namespace opscope
