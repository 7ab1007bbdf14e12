#include "base/text.h"
#include "readers/mappings/mappings.h"
#include "readers/trace/marks.h"
#include "readers/trace/nesting.h"
#include "readers/trace/op_table.h"

namespace opscope {

void mapGeneric(Events& events)
{
    ProfileBuilder& builder = events.builder;
    Profile& profile = builder.draft();
    profile.producer = "Chrome trace";
    profile.stacksHint = "A plain Chrome trace records no Python stacks. The Scope view shows how its slices nest.";

    OpTable ops(events);

    bool anyFlameChart = false;
    for (const LaneId lane : events.lanes()) {
        builder.progress().check();
        // tfprof's own exports name their processes like this.
        const std::string process = events.processName(lane);
        const bool isFlameChart = process.starts_with("Scope:") && text::toInteger(text::after(process, ":"));
        const bool onAccelerator = process.starts_with("Op execution threads: ");
        anyFlameChart = anyFlameChart || isFlameChart;
        events.lane(lane).device = events.device(process, isFlameChart    ? DeviceRole::Other
                                                          : onAccelerator ? DeviceRole::Execution
                                                                          : DeviceRole::Host);
        if (isFlameChart || events.thread(lane).async)
            continue;
        OpenScopes scopes;
        for (const RunId run : events.lane(lane).runs) {
            const StringId name = events.runs.name[run];
            const PathId path = builder.path(scopes.around(events.runs.start[run], events.runs.duration[run]), name);
            scopes.open(path, events.runs.end(run));
            ops.assign(run, ops.get(path, name), onAccelerator ? RunKind::Accelerator : RunKind::Cpu);
        }
        computeSelfTimes(events, lane);
    }
    if (anyFlameChart)
        builder.notes().add("this is a flame chart of totals, not a recording, so its slices are drawn but not summed");
    addFlows(events);
    addCounters(events, false);
}

} // namespace opscope
