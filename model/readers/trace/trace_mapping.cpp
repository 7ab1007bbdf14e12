#include "readers/trace/trace_mapping.h"

#include "passes/device_times.h"
#include "passes/launches.h"
#include "passes/nesting.h"
#include "passes/pass.h"
#include "steps/step_passes.h"

namespace opscope {

void runTracePasses(ProfileBuilder& builder, IdRange<SliceId> slices, IdRange<LaneId> lanes, const Clock& clock,
                    TraceMapping& mapping)
{
    using namespace part;
    SliceRelations relations(slices, lanes);
    OpTable ops(builder);
    const std::vector<Pass> passes{
        {[&] { mapping.findRelations(relations); }},
        {[&] { findParents(builder, relations); }, kTimes | kDevices, kParents},
        {[&] { linkLaunches(builder, relations); }, kDevices, kLaunchers},
        {[&] { linkByExternalId(builder, relations); }, kTimes | kDevices | kParents | kFacts, kLaunchers},
        {[&] { endRunawayKernels(builder, relations, clock); }, kDevices | kLaunchers, kTimes},
        {[&] { correctEarlyClocks(builder, relations, clock); }, kDevices | kLaunchers | kStrings, kTimes},
        {[&] { findSteps(builder, relations); }, kTimes | kDevices | kParents | kLaunchers | kOps, kSteps},
        {[&] { mapping.nameOps(relations, ops); }},
        {[&] { chargeToLaunchingOps(builder, relations, ops); }},
    };
    runPasses(passes, slices.size(), builder.progress());
    ops.noteUnattributed(clock);
}

} // namespace opscope
