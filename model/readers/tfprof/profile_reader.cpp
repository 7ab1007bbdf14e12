#include "readers/protobuf/text_message.h"
#include "readers/protobuf/wire_detection.h"
#include "readers/protobuf/wire_stream.h"
#include "readers/reading.h"
#include "readers/tfprof/code_defs.h"
#include "readers/tfprof/parts.h"
#include "tfprof.pb.h"

#include <algorithm>

namespace opscope {
namespace {

using Node = pb::ProfileNode;
using Exec = pb::ExecProfile;

class ProfileReader {
public:
    explicit ProfileReader(GraphBuilder& graph)
        : m_graph(graph), m_builder(graph.builder()), m_profile(m_builder.profile()), m_codeDefs(m_builder)
    {
    }

    void read(const wire::Field& field)
    {
        if (field.cut)
            return;
        if (field.number == pb::ProfileProto::kNodesFieldNumber) {
            const wire::Entry entry(field);
            readNode(entry.key.integer(), entry.value.message());
        } else if (field.number == pb::ProfileProto::kStepsFieldNumber) {
            field.forEachInteger([&](std::int64_t step) { m_builder.step(step); });
            m_listsSteps = true;
        } else if (field.number == pb::ProfileProto::kIdToStringFieldNumber) {
            m_codeDefs.addString(wire::Entry(field));
        } else if (field.number == pb::ProfileProto::kMissAcceleratorStreamFieldNumber && field.value != 0) {
            noteMissingStreams(m_builder);
        }
    }

    void finish()
    {
        m_codeDefs.finish();
        for (std::size_t i = 0; i < m_producerIds.size(); ++i) {
            if (const auto found = m_opById.find(m_producerIds[i]); found != m_opById.end())
                m_builder.setProducer(i, found->second);
            else
                m_builder.notes().add("an input names a node that the file lacks");
        }
        if (!m_listsSteps && !m_profile.steps.empty())
            m_builder.notes().add("the list of steps that ends a profile is missing, so the file may be cut short");
    }

private:
    /// Returns the place of a device. `kind` overrules what the name suggests, since a ProfileProto has already sorted
    /// its records into cpu and accelerator time.
    GraphDevices::Place& placeOf(std::string_view device, SliceKind kind)
    {
        auto& known = m_places[kind == SliceKind::Cpu ? 0 : 1];
        if (const auto found = known.find(absl::string_view(device.data(), device.size())); found != known.end())
            return *found->second;
        DeviceName name(device);
        name.kind = kind == SliceKind::Cpu ? DeviceName::Class::Host : DeviceName::Class::AllStreams;
        if (kind == SliceKind::Cpu)
            m_hosts.push_back(name);
        GraphDevices::Place& place = m_graph.devices().place(name, m_hosts);
        known.emplace(std::string(device), &place);
        return place;
    }

    const std::vector<std::int64_t>& integersOf(const wire::Field& tuple)
    {
        m_integers.clear();
        for (const wire::Field& field : tuple.message())
            field.forEachInteger([&](std::int64_t value) { m_integers.push_back(value); });
        return m_integers;
    }

    void readNode(std::int64_t id, const wire::Message& node)
    {
        m_fields.clear();
        std::string_view name;
        std::string_view type;
        std::string_view device;
        for (const wire::Field& field : node) {
            if (field.number == Node::kNameFieldNumber)
                name = field.bytes;
            else if (field.number == Node::kOpFieldNumber)
                type = field.bytes;
            else if (field.number == Node::kCanonicalDeviceFieldNumber)
                device = field.bytes;
            else
                m_fields.push_back(field);
        }
        const OpId op = m_graph.findOrAdd(name);
        m_opById.emplace(id, op);
        if (!m_graph.offerType(op, type, TypeSource::Graph))
            return m_builder.notes().add("a node that repeats another's name was left out");
        GraphDevices::Place* home = device.empty() ? nullptr : &placeOf(device, SliceKind::Cpu);
        if (home != nullptr)
            m_builder.insert(m_graph[op].devices, home->name);
        for (const wire::Field& field : m_fields) {
            if (field.number == Node::kExecsFieldNumber) {
                readExec(op, wire::Entry(field), home);
            } else if (field.number == Node::kOpTypesFieldNumber && field.bytes != type && field.bytes != device) {
                m_builder.insert(m_graph[op].extraTypes, m_builder.intern(field.bytes));
            } else if (field.number == Node::kFloatOpsFieldNumber) {
                m_graph[op].flopsPerRun = field.integer();
            } else if (field.number == Node::kTraceFieldNumber) {
                m_codeDefs.add(op, field.bytes);
            } else if (field.number == Node::kAttrsFieldNumber) {
                if (const wire::Entry attribute(field); attribute.key.bytes == "data_format")
                    m_graph[op].dataFormat =
                        m_builder.intern(attribute.value.message()[pb::AttrValue::kSFieldNumber].bytes);
            }
        }
        readShapes(op);
        readInputs(op);
    }

    void readShapes(OpId op)
    {
        constexpr std::size_t kMostOutputs = 1 << 16;
        m_shapes.clear();
        std::vector<std::int64_t> shape;
        for (const wire::Field& field : m_fields) {
            if (field.number == Node::kShapeFieldNumber) {
                field.forEachInteger([&](std::int64_t size) { shape.push_back(size); });
            } else if (field.number == Node::kOutputShapesFieldNumber) {
                const wire::Entry entry(field);
                if (entry.key.value >= std::min(kMostOutputs, 64 * m_fields.size()))
                    continue;
                m_shapes.resize(std::max<std::size_t>(m_shapes.size(), entry.key.value + 1));
                m_shapes[entry.key.value] = m_graph.shapeText(integersOf(entry.value));
            }
        }
        if (!shape.empty())
            m_graph.setShape(op, shape);
        m_graph[op].outputShapes = m_builder.list(m_shapes);
    }

    void readInputs(OpId op)
    {
        m_inputs.clear();
        m_slots.clear();
        for (const wire::Field& field : m_fields) {
            if (field.number != Node::kInputsFieldNumber && field.number != Node::kSrcOutputIndexFieldNumber)
                continue;
            const wire::Entry entry(field);
            (field.number == Node::kInputsFieldNumber ? m_inputs : m_slots)
                .emplace_back(entry.key.integer(), entry.value.integer());
        }
        std::sort(m_inputs.begin(), m_inputs.end());
        std::sort(m_slots.begin(), m_slots.end());
        m_opInputs.clear();
        for (const auto& [position, producerId] : m_inputs) {
            m_opInputs.push_back({.position = static_cast<std::int32_t>(position), .slot = slotOf(producerId)});
            m_producerIds.push_back(producerId);
        }
        m_builder.setInputs(op, m_opInputs);
    }

    /// Returns which output of the producer the current node takes, or 0 if the node does not say.
    std::int32_t slotOf(std::int64_t producerId) const
    {
        const auto found = std::partition_point(m_slots.begin(), m_slots.end(),
                                                [&](const auto& entry) { return entry.first < producerId; });
        return found != m_slots.end() && found->first == producerId ? static_cast<std::int32_t>(found->second) : 0;
    }

    /// Adds the op's slices on one device, and returns how many it added.
    std::int64_t readTimes(OpId op, StepId step, const wire::Entry& entry, SliceKind kind)
    {
        const GraphDevices::Place& place = placeOf(entry.key.bytes, kind);
        if (kind == SliceKind::Cpu)
            m_builder.insert(m_graph[op].devices, place.name);
        std::int64_t count = 0;
        for (const wire::Field& time : entry.value.message()) {
            const auto& pair = integersOf(time);
            if (pair.size() == 2 && m_graph.addSlice(op, step, place, pair[0], pair[1]))
                ++count;
        }
        return count;
    }

    void readMemory(OpId op, StepId step, const wire::Message& memory, GraphDevices::Place* home)
    {
        using Memory = pb::ExecMemory;
        OpRecord record{op, step, home != nullptr ? home->device : DeviceId()};
        std::int64_t bytesInUse = 0;
        for (const wire::Field& field : memory) {
            if (field.number == Memory::kMemoryMicrosFieldNumber)
                record.time = field.integer();
            else if (field.number == Memory::kRequestedBytesFieldNumber)
                record.requestedBytes = field.integer();
            else if (field.number == Memory::kPeakBytesFieldNumber)
                record.peakBytes = field.integer();
            else if (field.number == Memory::kResidualBytesFieldNumber)
                record.residualBytes = field.integer();
            else if (field.number == Memory::kOutputBytesFieldNumber)
                record.outputBytes = field.integer();
            else if (field.number == Memory::kAllocatorBytesInUseFieldNumber)
                bytesInUse = field.integer();
            else if (field.number == Memory::kAcceleratorPersistentBytesFieldNumber && field.value != 0 &&
                     home != nullptr)
                m_graph.addBlock(*home, {.bytes = field.integer(), .op = op, .persistent = true});
        }
        if (record.hasBytes())
            m_builder.addOpRecord(record);
        if (bytesInUse > 0 && home != nullptr)
            m_graph.addBytesInUse(*home, record.time, bytesInUse);
    }

    void readExec(OpId op, const wire::Entry& exec, GraphDevices::Place* home)
    {
        const StepId step = m_builder.step(exec.key.integer());
        const std::size_t slicesBefore = m_profile.slices.size();
        std::int64_t storedRuns = 0;
        std::int64_t hostRuns = 0;
        ++m_graph[op].recordedSteps;
        for (const wire::Field& field : exec.value.message()) {
            if (field.number == Exec::kRunCountFieldNumber) {
                storedRuns = std::max<std::int64_t>(field.integer(), 0);
            } else if (field.number == Exec::kCpuExecsFieldNumber) {
                hostRuns += readTimes(op, step, wire::Entry(field), SliceKind::Cpu);
            } else if (field.number == Exec::kAcceleratorExecsFieldNumber) {
                readTimes(op, step, wire::Entry(field), SliceKind::Accelerator);
            } else if (field.number == Exec::kMemoryExecsFieldNumber) {
                readMemory(op, step, field.message(), home);
            } else if (field.number == Exec::kAllocationsFieldNumber && home != nullptr) {
                m_graph.addBlock(*home, allocationOf(field.message(), op));
            }
        }
        if (storedRuns != hostRuns || m_profile.slices.size() == slicesBefore)
            m_builder.addOpRecord({.op = op, .step = step, .runCount = storedRuns - hostRuns});
    }

    GraphBuilder& m_graph;
    ProfileBuilder& m_builder;
    const Profile& m_profile;
    CodeDefs m_codeDefs;
    std::array<absl::flat_hash_map<std::string, GraphDevices::Place*>, 2> m_places;
    std::vector<DeviceName> m_hosts;
    absl::flat_hash_map<std::int64_t, OpId> m_opById;
    /// Holds the file's id of the producing node for each of the profile's inputs.
    std::vector<std::int64_t> m_producerIds;
    bool m_listsSteps = false;

    // These buffers are reused from node to node.
    std::vector<wire::Field> m_fields;
    std::vector<std::int64_t> m_integers;
    std::vector<StringId> m_shapes;
    std::vector<Input> m_opInputs;
    std::vector<std::pair<std::int64_t, std::int64_t>> m_inputs;
    std::vector<std::pair<std::int64_t, std::int64_t>> m_slots;
};

void readProfileProto(InputStream& stream, Reading& reading)
{
    ProfileReader reader(reading.graph());
    wire::streamFields(stream, reading.builder.notes(), [&](const wire::Field& field) { reader.read(field); });
    reader.finish();
    reading.builder.provenance().stacksHint =
        "This profile was saved without Python stacks. Give tfprof the op log when recording to get them.";
}

/// Recognises a ProfileProto. It opens with an entry of a map from ids to nodes, and a node opens with its name.
Match matchProfileProto(std::string_view head)
{
    const wire::Field key = wire::fieldAt(head, {1, 1});
    // A key of 0 may be left out, and a missing field reads as the varint 0.
    if (key.type != wire::Type::Varint || !wire::holdsMessage(wire::fieldAt(head, {1, 2})))
        return Match::No;
    // A name with a control character does not pass for text. Such a node is recognised by its id, which repeats its
    // key.
    const wire::Field name = wire::fieldAt(head, {1, 2, pb::ProfileNode::kNameFieldNumber});
    const wire::Field id = wire::fieldAt(head, {1, 2, pb::ProfileNode::kIdFieldNumber});
    const bool repeatsKey = wire::holdsVarint(id) && id.value == key.value;
    return wire::holdsText(name) || repeatsKey ? Match::Possible : Match::No;
}

} // namespace

FileFormat profileProtoFormat()
{
    return {.name = "a ProfileProto",
            .content = Content::SavedProfile,
            .read = readProfileProto,
            .matchBinary = matchProfileProto,
            .textFields = {"nodes"},
            .newMessage = newMessageOf<pb::ProfileProto>};
}

} // namespace opscope
