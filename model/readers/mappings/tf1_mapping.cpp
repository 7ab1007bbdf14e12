#include "base/text.h"
#include "readers/mappings/mappings.h"
#include "readers/tfprof/graph_devices.h"
#include "readers/tfprof/input_name.h"
#include "readers/trace/marks.h"

#include <absl/container/flat_hash_map.h>
#include <re2/re2.h>

namespace opscope {
namespace {

const TextKey kNodeName{"name"};
const TextKey kOpType{"op"};
const TextKey kInput{"input#"};
const TextKey kSnapshot{"snapshot"};

constexpr std::string_view kComputeSuffix = " Compute";

bool holdsOps(std::string_view process)
{
    return process.ends_with(kComputeSuffix);
}

class Tf1Mapping : public TraceMapping {
public:
    explicit Tf1Mapping(Events& events)
        : m_events(events), m_builder(events.builder), m_profile(m_builder.profile()), m_slices(events.slices),
          m_devices(m_builder, events.clock, events.rank)
    {
    }

    /// Places the lanes on their devices. A timeline is one step in which nothing nests, so it states no relations.
    void findRelations(SliceRelations& /*relations*/) override
    {
        m_builder.provenance().producer = "TensorFlow 1 timeline";
        m_builder.provenance().stacksHint = "A TensorFlow 1 timeline records no Python stacks. Open the RunMetadata "
                                            "that it was made from, with the graph and the op log.";
        std::vector<DeviceName> names;
        for (const Process& process : m_events.processes) {
            if (holdsOps(m_builder[process.name]))
                names.push_back(deviceNameOf(m_builder[process.name]));
        }
        if (GraphDevices::lacksStreams(names))
            noteMissingStreams(m_builder);

        for (const LaneId lane : m_events.lanes()) {
            const std::string process = m_events.processName(lane);
            if (!holdsOps(process))
                continue;
            const GraphDevices::Place& place = m_devices.place(deviceNameOf(process), names);
            m_builder.placeLane(lane, place.device);
            m_opLanes.push_back({lane, &place});
        }
        m_events.placeOtherLanes(DeviceRole::Other);
    }

    void nameOps(const SliceRelations& /*relations*/, OpTable& /*ops*/) override
    {
        // The host's records name the op types and decide which slices count as runs of an op, so they go first.
        std::stable_partition(m_opLanes.begin(), m_opLanes.end(),
                              [](const OpLane& opLane) { return opLane.place->kind == SliceKind::Cpu; });
        for (const OpLane& opLane : m_opLanes) {
            m_builder.progress().check();
            const Process& process = m_events.process(opLane.lane);
            m_builder.setRecordedThread(opLane.place->opLane, {process.id, process.name});
            for (const SliceId slice : m_events.lane(opLane.lane).slices)
                mapRecord(slice, *opLane.place);
        }
        for (const SliceId slice : m_events.sliceIds()) {
            if (m_slices.op[slice] && m_nodes[m_slices.name[slice]].firstSlice == slice)
                linkInputs(slice);
        }
        addCounters(m_events, true);
        addTensorBytes();
    }

private:
    static DeviceName deviceNameOf(std::string_view process)
    {
        return DeviceName(process.substr(0, process.size() - kComputeSuffix.size()));
    }

    void mapRecord(SliceId slice, const GraphDevices::Place& place)
    {
        // A thread id here is only a row that the writer packed slices into.
        m_builder.setLane(slice, place.opLane);
        if (const StringId nodeName = m_events.textId(slice, kNodeName))
            m_builder.replaceNameInFile(slice, nodeName);
        if (place.kind == SliceKind::Drawn)
            return;

        // On a stream the type may be followed by more, as in `MatMul#id=8#@@volta_sgemm_32x32`.
        const std::string_view writtenType = m_events.text(slice, kOpType);
        Node& node = m_nodes[m_slices.name[slice]];
        if (!node.op) {
            const std::string_view type = text::before(text::before(writtenType, "#"), "@@");
            node.op = m_builder.addOp({.path = m_builder.splitPath(m_events.name(slice)),
                                       .type = m_builder.intern(type.empty() ? "Memcpy" : type)});
            node.firstSlice = slice;
        }
        const bool counted = node.firstSlice == slice || m_slices.kind[node.firstSlice] == place.kind;
        m_builder.setOp(slice, node.op, place.kind, counted);
        m_builder.setSelfTime(slice, m_slices.duration[slice]);
        if (counted)
            m_builder.insert(m_builder.op(node.op).devices, place.name);
        if (place.kind == SliceKind::Accelerator) {
            const StringId stated = m_builder.intern(text::after(writtenType, "@@"));
            m_builder.setDetails(slice, {.kernelName = stated ? stated : m_profile.ops[node.op].type});
        }
    }

    OpId opNamed(std::string_view name) const
    {
        for (const std::string_view spelling : {name, text::withoutNumber(name, "/_")}) {
            if (const auto found = m_nodes.find(m_profile.strings->find(spelling)); found != m_nodes.end())
                return found->second.op;
        }
        return {};
    }

    void linkInputs(SliceId slice)
    {
        std::vector<Input> inputs;
        m_events.facts.forEach(m_events.factsOf(slice), [&](KeyId key, std::int64_t value) {
            if (key != kInput.id)
                return;
            const std::string_view numberAndName = m_builder[StringId(static_cast<std::size_t>(value))];
            const InputName name(text::after(numberAndName, " "));
            const std::int64_t position = text::toInteger(text::before(numberAndName, " ")).value_or(0);
            inputs.push_back({opNamed(name.producer), static_cast<std::int32_t>(position), name.slot, name.control});
        });
        std::stable_sort(inputs.begin(), inputs.end(),
                         [](const Input& a, const Input& b) { return a.position < b.position; });
        m_builder.setInputs(m_slices.op[slice], inputs);
    }

    /// Adds each op's output bytes from the trace's objects. An object is named after a tensor, and its snapshot
    /// describes the tensor in protobuf's text format.
    void addTensorBytes()
    {
        static const RE2 kRequested(R"(requested_bytes: (\d+))");
        for (const Mark& mark : m_events.marks) {
            if (mark.kind != Mark::Kind::Snapshot)
                continue;
            const OpId op = opNamed(text::before(m_builder[mark.name], ":"));
            const std::string_view description = m_builder[m_events.facts.text(mark.facts, kSnapshot)];
            std::int64_t bytes = 0;
            if (op && RE2::PartialMatch(description, kRequested, &bytes)) {
                m_builder.addOpRecord(
                    {.op = op, .device = m_events.lane(mark.lane).device, .time = mark.time, .outputBytes = bytes});
            }
        }
    }

    struct Node {
        OpId op;
        SliceId firstSlice;
    };

    struct OpLane {
        LaneId lane;
        const GraphDevices::Place* place = nullptr;
    };

    Events& m_events;
    ProfileBuilder& m_builder;
    const Profile& m_profile;
    const Slices& m_slices;
    std::vector<OpLane> m_opLanes;
    GraphDevices m_devices;
    absl::flat_hash_map<StringId, Node> m_nodes;
};

} // namespace

std::unique_ptr<TraceMapping> tf1TimelineMapping(Events& events, const TraceHeader& /*header*/)
{
    if (!events.anyProcess(holdsOps))
        return nullptr;
    for (const SliceId slice : events.sliceIds()) {
        if (text::lowered(events.builder[events.category(slice)]) == "op")
            return std::make_unique<Tf1Mapping>(events);
    }
    return nullptr;
}

} // namespace opscope
