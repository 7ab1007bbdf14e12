#include "readers/trace/trace_mapping.h"

#include "passes/device_times.h"
#include "passes/launches.h"
#include "passes/nesting.h"
#include "steps/step_passes.h"

namespace opscope {

void runTracePasses(ProfileBuilder& builder, IdRange<SliceId> slices, IdRange<LaneId> lanes, const Clock& clock,
                    TraceMapping& mapping)
{
    SliceRelations relations(slices, lanes);
    mapping.findRelations(relations);
    builder.progress().check();

    findParents(builder, relations);
    linkLaunches(builder, relations);
    endRunawayKernels(builder, relations, clock);
    correctEarlyClocks(builder, relations, clock);
    findSteps(builder, relations);
    builder.progress().check();

    OpTable ops(builder);
    mapping.nameOps(relations, ops);
    chargeToLaunchingOps(builder, relations, ops);
    ops.noteUnattributed(clock);
}

} // namespace opscope
