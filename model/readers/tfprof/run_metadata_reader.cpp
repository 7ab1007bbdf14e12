#include "base/input_limits.h"
#include "base/text.h"
#include "base/units.h"
#include "readers/protobuf/text_message.h"
#include "readers/protobuf/wire_detection.h"
#include "readers/protobuf/wire_stream.h"
#include "readers/reading.h"
#include "readers/tfprof/parts.h"
#include "readers/trace/launch_configs.h"
#include "tf_run.pb.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

using Stats = pb::NodeExecStats;

struct Record {
    std::string_view name;
    std::string_view label;
    Ticks start = 0;
    Ticks duration = 0;
};

Record parseRecord(const wire::Message& stats)
{
    Record record;
    for (const wire::Field& field : stats) {
        if (field.number == Stats::kNodeNameFieldNumber)
            record.name = field.bytes;
        else if (field.number == Stats::kAllStartMicrosFieldNumber)
            record.start = field.integer();
        else if (field.number == Stats::kOpEndRelMicrosFieldNumber)
            record.duration = field.integer();
        else if (field.number == Stats::kTimelineLabelFieldNumber)
            record.label = field.bytes;
    }
    return record;
}

std::string_view ifIdentifier(std::string_view word)
{
    const auto fits = [](char c) { return c == '_' || c == '>' || std::isalnum(static_cast<unsigned char>(c)) != 0; };
    return !word.empty() && !text::isDigit(word[0]) && std::all_of(word.begin(), word.end(), fits) ? word : "";
}

/// Takes the type and the inputs of a node that the graph lacks from its record, as far as that states them. A record's
/// label reads `name = Op(input, ^control)`.
void describeFromRecord(GraphBuilder& graph, OpId op, const Record& record)
{
    const std::string_view call = text::after(record.label, " = ");
    if (graph.offerType(op, ifIdentifier(text::before(call, "(")), TypeSource::Label) && !graph.hasGraph()) {
        const std::string_view arguments = text::before(text::after(call, "("), ")");
        if (!arguments.empty())
            graph.setInputs(op, text::split(arguments, ", "));
    }
    std::string_view suffix = text::after(record.name, ":");
    suffix.remove_prefix(std::min(suffix.find_first_not_of(':'), suffix.size()));
    graph.offerType(op, ifIdentifier(suffix.substr(0, suffix.find_first_of("#@: "))), TypeSource::RecordName);
}

/// Says whether a stream's record is a kernel that ran for no node. A record is usually called `node:Type`, but such a
/// kernel keeps its own C++ name, or the tail of it, in which a colon is part of `::` and separates nothing.
bool isBareKernel(std::string_view recordName)
{
    const std::string_view head = text::before(recordName, ":");
    const std::string_view rest = recordName.substr(head.size());
    if (!rest.starts_with("::"))
        return false;
    const bool isSignature = text::before(rest, "@@").find_first_of("<(") != std::string_view::npos;
    return isSignature || head.find_first_of("<(, ") != std::string_view::npos;
}

class StepReader {
public:
    StepReader(GraphBuilder& graph, std::int64_t step) : m_graph(graph), m_step(graph.builder().step(step)) {}

    void readRecord(GraphDevices::Place& place, const wire::Message& stats)
    {
        const Record record = parseRecord(stats);
        const Ticks duration = record.duration == 0 ? 1 : record.duration;
        const std::string_view name = text::before(record.name, ":");
        const bool isRuntime = name == "_SOURCE" || name == "RecvTensor" || text::contains(name, "MEMCPY");
        if (isRuntime && !m_graph.find(name)) {
            if (name != "_SOURCE")
                m_graph.addOtherSlice(record.name, m_step, place, record.start, duration);
            return;
        }
        if (place.kind != SliceKind::Cpu && isBareKernel(record.name) && !m_graph.find(name)) {
            readBareKernel(place, record, duration);
            return;
        }

        const OpId op = m_graph.findOrAdd(name);
        ++m_records;
        if (m_graph.isDefined(op))
            ++m_definedRecords;
        else
            describeFromRecord(m_graph, op, record);
        m_graph.mention(op, m_step);
        if (place.kind == SliceKind::Cpu)
            m_graph.builder().insert(m_graph[op].devices, place.name);
        const SliceId slice = m_graph.addSlice(op, m_step, place, record.start, duration);
        if (!slice)
            m_graph.builder().addOpRecord({.op = op, .step = m_step});
        else if (place.kind == SliceKind::Cpu)
            readMemory(op, place, record, stats);
        else
            readKernel(slice, record);
    }

    /// Adds a note if the RunMetadata seems to belong to another graph. Optimisers rename many nodes, so only one that
    /// shares hardly any with the graph is suspect.
    void checkMatch() const
    {
        if (m_graph.hasGraph() && m_definedRecords * 5 < m_records) {
            m_graph.builder().notes().add(
                fmt::format("only {} of its {} name a node of the graph, so the run probably belongs to another graph",
                            units::grouped(m_definedRecords), units::counted(m_records, "record")));
        }
    }

private:
    void readBareKernel(const GraphDevices::Place& place, const Record& record, Ticks duration)
    {
        const OpId op = m_graph.findOrAdd(fmt::format("{}/{}", kUnattributedScope, record.name));
        m_graph.offerType(op, kUnattributedScope, TypeSource::RecordName);
        m_graph.mention(op, m_step);
        const SliceId slice = m_graph.addSlice(op, m_step, place, record.start, duration);
        if (!slice || place.kind != SliceKind::Accelerator)
            return;
        ProfileBuilder& builder = m_graph.builder();
        builder.setDetails(slice, {.kernelName = builder.intern(record.name)});
        builder.notes().add("a kernel that names no node is listed under (unattributed)");
    }

    /// Reads the name and the launch configuration of a slice's kernel. Late releases of TensorFlow 1 add the kernel to
    /// the record's name, as in `node:MatMul#id=8#@@volta_sgemm`, and its launch configuration to the label.
    void readKernel(SliceId slice, const Record& record)
    {
        ProfileBuilder& builder = m_graph.builder();
        SliceDetails details{.kernelName = builder.intern(text::after(record.name, "@@"))};
        if (text::contains(record.label, "grid:"))
            details.launchConfig = parseKernelDetails(builder, record.label);
        builder.setDetails(slice, details);
    }

    void readAllocator(OpRecord& memory, GraphDevices::Place& place, const wire::Message& used,
                       std::int64_t& bytesInUse)
    {
        using Used = pb::AllocatorMemoryUsed;
        const bool onGpu = text::contains(used[Used::kAllocatorNameFieldNumber].bytes, "GPU");
        for (const wire::Field& field : used) {
            if (field.number == Used::kTotalBytesFieldNumber) {
                limits::addBytes(memory.requestedBytes, field.integer());
            } else if (field.number == Used::kPeakBytesFieldNumber) {
                limits::addBytes(memory.peakBytes, field.integer());
            } else if (field.number == Used::kLiveBytesFieldNumber) {
                limits::addBytes(memory.residualBytes, field.integer());
            } else if (onGpu && field.number == Used::kAllocatorBytesInUseFieldNumber) {
                bytesInUse = std::max(bytesInUse, field.integer());
            } else if (onGpu && field.number == Used::kAllocationRecordsFieldNumber) {
                m_graph.addBlock(place, allocationOf(field.message(), memory.op));
            }
        }
    }

    static std::int64_t outputBytes(const wire::Message& output)
    {
        const wire::Message allocation = output[pb::NodeOutput::kTensorDescriptionFieldNumber]
                                             .message()[pb::TensorDescription::kAllocationDescriptionFieldNumber]
                                             .message();
        return std::max(allocation[pb::AllocationDescription::kRequestedBytesFieldNumber].integer(),
                        allocation[pb::AllocationDescription::kAllocatedBytesFieldNumber].integer());
    }

    void readMemory(OpId op, GraphDevices::Place& place, const Record& record, const wire::Message& stats)
    {
        const Profile& profile = m_graph.builder().profile();
        OpRecord memory{op, m_step, place.device, record.start};
        std::int64_t bytesInUse = 0;
        for (const wire::Field& field : stats) {
            if (field.number == Stats::kMemoryFieldNumber) {
                readAllocator(memory, place, field.message(), bytesInUse);
            } else if (field.number == Stats::kOutputFieldNumber) {
                limits::addBytes(memory.outputBytes, outputBytes(field.message()));
            } else if (field.number == Stats::kMemoryStatsFieldNumber) {
                const std::int64_t temporary = field.message()[pb::MemoryStats::kTempMemorySizeFieldNumber].integer();
                const std::int64_t kept = field.message()[pb::MemoryStats::kPersistentMemorySizeFieldNumber].integer();
                for (std::int64_t* sum : {&memory.requestedBytes, &memory.peakBytes, &memory.residualBytes})
                    limits::addBytes(*sum, kept);
                limits::addBytes(memory.requestedBytes, temporary);
                limits::addBytes(memory.peakBytes, temporary);
                if (kept > 0 && profile.devices[place.device].accelerator)
                    m_graph.addBlock(place, {.bytes = kept, .op = op, .persistent = true});
            }
        }
        if (memory.hasBytes())
            m_graph.builder().addOpRecord(memory);
        if (Ticks end = 0; bytesInUse > 0 && !__builtin_add_overflow(record.start, record.duration, &end))
            m_graph.addBytesInUse(place, end, bytesInUse);
    }

    GraphBuilder& m_graph;
    StepId m_step;
    std::int64_t m_records = 0;
    std::int64_t m_definedRecords = 0;
};

bool readStepStats(GraphBuilder& graph, const wire::Message& stats, std::int64_t step)
{
    std::vector<wire::Field> devices;
    std::vector<DeviceName> names;
    for (const wire::Field& field : stats) {
        if (field.number != pb::StepStats::kDevStatsFieldNumber)
            continue;
        if (const wire::Field name = field.message()[pb::DeviceStepStats::kDeviceFieldNumber]; !name.cut) {
            devices.push_back(field);
            names.emplace_back(name.bytes);
        }
    }
    if (devices.empty())
        return false;
    if (GraphDevices::lacksStreams(names))
        noteMissingStreams(graph.builder());
    StepReader reader(graph, step);
    for (std::size_t i = 0; i < devices.size(); ++i) {
        GraphDevices::Place& place = graph.devices().place(names[i], names);
        for (const wire::Field& field : devices[i].message()) {
            graph.builder().progress().check();
            try {
                if (field.number == pb::DeviceStepStats::kNodeStatsFieldNumber && !field.cut)
                    reader.readRecord(place, field.message());
            } catch (const wire::Damaged&) {
                graph.builder().notes().add(repairs::kDamagedRecord);
            }
        }
    }
    reader.checkMatch();
    return true;
}

template <bool (*readMessage)(GraphBuilder&, const wire::Message&, std::int64_t)>
void readAsOneStep(InputStream& stream, Reading& reading)
{
    // The meaning of a device depends on the other devices, so the whole message is held in memory.
    Notes& notes = reading.builder.notes();
    const wire::Message message = wire::wholeMessage(stream, notes);
    if (!readMessage(reading.graph(), message, reading.takeStepNumber()))
        notes.add("it holds no timings; record the run with trace_level=FULL_TRACE in its RunOptions");
}

Match matchStepStats(std::string_view head)
{
    return opensWithDevice(head) ? Match::Possible : Match::No;
}

/// Recognises a RunMetadata. It holds step stats whose first device has a name or a named record, or else it holds
/// partition graphs.
Match matchRunMetadata(std::string_view head)
{
    const wire::Field device = wire::fieldAt(head, {1, 1});
    if (wire::holdsVarint(wire::fieldAt(head, {1})) || wire::holdsVarint(device) ||
        wire::holdsText(wire::fieldAt(head, {1, 2})))
        return Match::No;
    if (wire::holdsText(device) && !device.cut)
        return Match::No;
    // A cost graph in the second field looks just like the graph of a MetaGraphDef, so a device's name must outweigh
    // that.
    if (wire::fieldAt(head, {1, 1, 1}).bytes.starts_with('/'))
        return Match::Certain;
    const bool hasStepStats =
        wire::holdsText(wire::fieldAt(head, {1, 1, 1})) || wire::holdsText(wire::fieldAt(head, {1, 1, 2, 1}));
    const bool hasPartitions = wire::holdsText(wire::fieldAt(head, {3, 1, 1}));
    return hasStepStats || hasPartitions ? Match::Possible : Match::No;
}

} // namespace

bool opensWithDevice(std::string_view head)
{
    const wire::Field name = wire::fieldAt(head, {1, 1});
    const wire::Field second = wire::fieldAt(head, {1, 2});
    if (!wire::holdsText(name) || name.cut)
        return false;
    // The second field is a device's first record, or the flops in an op log. Either may be missing.
    return wire::holdsMessage(second) || (name.bytes.starts_with('/') && !wire::holdsVarint(second));
}

Allocation allocationOf(const wire::Message& record, OpId op)
{
    return {.birth = record[pb::AllocationRecord::kAllocMicrosFieldNumber].integer(),
            .bytes = record[pb::AllocationRecord::kAllocBytesFieldNumber].integer(),
            .op = op};
}

bool readRunMetadata(GraphBuilder& graph, const wire::Message& metadata, std::int64_t step)
{
    bool timed = false;
    for (const wire::Field& field : metadata) {
        if (field.number == pb::RunMetadata::kStepStatsFieldNumber)
            timed = readStepStats(graph, field.message(), step) || timed;
        else if (field.number == pb::RunMetadata::kPartitionGraphsFieldNumber && !graph.hasGraph())
            readPartitionInputs(graph, field);
    }
    return timed;
}

FileFormat runMetadataFormat()
{
    return {.name = "a RunMetadata",
            .content = Content::RunMetadata,
            .read = readAsOneStep<readRunMetadata>,
            .matchBinary = matchRunMetadata,
            .textFields = {"step_stats", "partition_graphs", "cost_graph"},
            .jsonKeys = {"stepStats", "step_stats"},
            .newMessage = newMessageOf<pb::RunMetadata>};
}

FileFormat stepStatsFormat()
{
    return {.name = "a StepStats",
            .content = Content::RunMetadata,
            .read = readAsOneStep<readStepStats>,
            .matchBinary = matchStepStats,
            .textFields = {"dev_stats"},
            .jsonKeys = {"devStats", "dev_stats"},
            .newMessage = newMessageOf<pb::StepStats>};
}

} // namespace opscope
