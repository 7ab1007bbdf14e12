#include "base/text.h"
#include "passes/nesting.h"
#include "readers/mappings/mappings.h"
#include "readers/trace/marks.h"
#include "readers/trace/unknown_work.h"

namespace opscope {
namespace {

/// Returns the role of a process's device. In tfprof's own exports, the name of a process says what its slices are.
DeviceRole roleOfProcess(std::string_view name)
{
    const bool isFlameChart = name.starts_with("Scope:") && text::toInteger(text::after(name, ":"));
    if (isFlameChart)
        return DeviceRole::Other;
    return name.starts_with("Op execution threads: ") ? DeviceRole::Execution : DeviceRole::Host;
}

/// Maps a trace of an unknown producer. Every slice becomes an op, whose scope is the slices around it.
class GenericMapping : public TraceMapping {
public:
    explicit GenericMapping(Events& events) : m_events(events), m_builder(events.builder) {}

    void findRelations(SliceRelations& relations) override
    {
        m_builder.provenance().producer = "Chrome trace";
        m_builder.provenance().stacksHint =
            "A plain Chrome trace records no Python stacks. The Scope view shows how its slices nest.";
        bool isFlameChart = false;
        for (const LaneId lane : m_events.lanes()) {
            const std::string process = m_events.processName(lane);
            const DeviceRole role = roleOfProcess(process);
            m_builder.placeLane(lane, m_events.device(lane, process, role));
            isFlameChart = isFlameChart || role == DeviceRole::Other;
            if (role == DeviceRole::Other || m_events.thread(lane).async)
                continue;
            m_summedLanes.push_back(lane);
            const bool mayBeAccelerator = role == DeviceRole::Host && namesAccelerator(process);
            for (const SliceId slice : m_events.lane(lane).slices) {
                relations.roles[slice] = role == DeviceRole::Host ? SliceRole::HostWork : SliceRole::ProgramOp;
                if (mayBeAccelerator)
                    markUnknownWork(m_events, slice);
            }
        }
        if (isFlameChart)
            m_builder.notes().add(
                "this is a flame chart of totals, not a recording, so its slices are drawn but not summed");
    }

    void nameOps(const SliceRelations& relations, OpTable& ops) override
    {
        const Slices& slices = m_events.slices;
        for (const LaneId lane : m_summedLanes) {
            m_builder.progress().check();
            OpenScopes scopes;
            for (const SliceId slice : m_events.lane(lane).slices) {
                const PathId path =
                    m_builder.path(scopes.around(slices.start[slice], slices.duration[slice]), slices.name[slice]);
                scopes.open(path, slices.end(slice));
                const SliceKind kind =
                    relations.roles[slice] == SliceRole::HostWork ? SliceKind::Cpu : SliceKind::Accelerator;
                ops.assign(slice, ops.get(path, slices.name[slice]), kind);
            }
            computeSelfTimes(m_builder, lane);
        }
        for (const Arrow& arrow : arrowsOf(m_events))
            m_builder.addFlow({arrow.from, arrow.to, FlowKind::Other});
        addCounters(m_events, false);
    }

private:
    Events& m_events;
    ProfileBuilder& m_builder;
    std::vector<LaneId> m_summedLanes;
};

} // namespace

std::unique_ptr<TraceMapping> genericMapping(Events& events, const TraceHeader& /*header*/)
{
    return std::make_unique<GenericMapping>(events);
}

} // namespace opscope
