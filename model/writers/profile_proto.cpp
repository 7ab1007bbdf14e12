#include "base/text.h"
#include "profile/flow_index.h"
#include "tfprof.pb.h"
#include "writers/writers.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <re2/re2.h>

#include <algorithm>

namespace opscope {
namespace {

template <class Sizes>
void addSizes(Sizes& sizes, std::string_view shape)
{
    if (shape.empty())
        return;
    // A shape is written as `8x?x3`, and tfprof gives an unknown size as -1.
    for (const std::string_view size : text::split(shape, "x"))
        sizes.Add(text::toInteger(size).value_or(-1));
}

/// Writes a ProfileProto one node at a time, which works because protobuf messages that follow each other merge.
class ProfileWriter {
public:
    ProfileWriter(const Profile& profile, Sink& sink)
        : m_profile(profile), m_sink(sink), m_slicesByOp(profile), m_opRecords(profile.ops.size()),
          m_allocations(profile.ops.size()), m_usedStrings(profile.strings.size())
    {
        for (const OpRecord& opRecord : profile.opRecords)
            m_opRecords[opRecord.op].push_back(&opRecord);
        for (const Counter& counter : profile.counters) {
            m_counters[counter.device] = &counter;
            for (const Allocation& allocation : counter.allocations)
                m_allocations[allocation.op].push_back(&allocation);
        }
    }

    void write()
    {
        bool hasStacks = false;
        for (const OpId op : m_profile.ops.ids()) {
            pb::ProfileProto part;
            fillNode((*part.mutable_nodes())[op.index], op);
            append(part);
            hasStacks = hasStacks || m_profile.ops[op].stack;
        }
        pb::ProfileProto rest;
        rest.set_has_trace(hasStacks);
        rest.set_miss_accelerator_stream(m_profile.lacksAcceleratorStreams);
        for (const Step& step : m_profile.steps)
            rest.add_steps(step.number);
        (*rest.mutable_id_to_string())[0] = "";
        for (const StringId id : m_usedStrings.ids()) {
            if (m_usedStrings[id])
                (*rest.mutable_id_to_string())[stringNumber(id)] = m_profile.strings[id];
        }
        append(rest);
    }

private:
    void append(const pb::ProfileProto& part)
    {
        {
            google::protobuf::io::StringOutputStream plain(&m_sink.text);
            google::protobuf::io::CodedOutputStream coded(&plain);
            coded.SetSerializationDeterministic(true);
            if (!part.SerializeToCodedStream(&coded))
                throw FileError("an op's record passes protobuf's limit of 2 GB");
        }
        m_sink.drain();
    }

    std::string string(StringId id) const { return std::string(m_profile.strings[id]); }
    std::int64_t absolute(Ticks time) const { return static_cast<std::int64_t>(m_profile.origin + time); }
    std::int64_t stringNumber(StringId id)
    {
        if (id)
            m_usedStrings[id] = true;
        return id ? id.index + 1 : 0;
    }

    void fillNode(pb::ProfileNode& node, OpId id)
    {
        const Op& op = m_profile.ops[id];
        node.set_name(m_profile.name(id));
        node.set_op(string(op.type));
        // A file whose first node has no name would not be recognised as a profile.
        if (node.name().empty())
            node.set_name(node.op());
        node.set_id(id.index);
        node.set_float_ops(op.flopsPerRun);
        addSizes(*node.mutable_shape(), m_profile.strings[op.shape]);
        std::set<std::string> types{node.op()};
        for (const StringId type : m_profile.list(op.extraTypes))
            types.insert(string(type));
        if (const auto devices = m_profile.list(op.devices); !devices.empty()) {
            static const RE2 kGpu(R"(gpu:\d+)");
            node.set_canonical_device(string(devices[0]));
            node.set_host_device(node.canonical_device());
            RE2::Replace(node.mutable_host_device(), kGpu, "cpu:0");
            types.insert(node.canonical_device());
        }
        for (const std::string& type : types)
            node.add_op_types(type);
        if (op.dataFormat)
            (*node.mutable_attrs())["data_format"].set_s(string(op.dataFormat));
        std::int32_t slot = 0;
        for (const StringId shape : m_profile.list(op.outputShapes))
            addSizes(*(*node.mutable_output_shapes())[slot++].mutable_int64_values(), m_profile.strings[shape]);
        for (const Input& input : m_profile.inputsOf(id)) {
            if (input.producer) {
                (*node.mutable_inputs())[input.position] = input.producer.index;
                node.mutable_src_output_index()->insert({input.producer.index, input.slot});
            }
        }
        for (const FrameId frameId : m_profile.framesOf(op.stack)) {
            const Frame& frame = m_profile.frames[frameId];
            pb::CodeDef::Trace& trace = *node.mutable_trace()->add_traces();
            trace.set_file_id(stringNumber(frame.file));
            trace.set_function_id(stringNumber(frame.function));
            trace.set_line_id(stringNumber(frame.source));
            trace.set_lineno(frame.line);
        }
        fillSlices(node, id);
        fillMemory(node, id);
    }

    pb::ExecProfile& execOf(pb::ProfileNode& node, StepId step) const
    {
        return (*node.mutable_execs())[m_profile.steps[step].number];
    }

    void gatherDrawnSlices()
    {
        const Slices& slices = m_profile.slices;
        for (const SliceId slice : slices.ids()) {
            if (slices.op[slice] && !slices.isSummed(slice))
                m_drawnSlices[slices.op[slice]].push_back(slice);
        }
    }

    void fillSlices(pb::ProfileNode& node, OpId op)
    {
        const Slices& slices = m_profile.slices;
        for (const SliceId slice : m_slicesByOp[op]) {
            pb::ExecProfile& exec = execOf(node, slices.step[slice]);
            const std::string device = string(m_profile.deviceOf(slice).name);
            auto& byDevice =
                slices.kind[slice] == SliceKind::Cpu ? *exec.mutable_cpu_execs() : *exec.mutable_accelerator_execs();
            if (byDevice.count(device) == 0)
                exec.add_devices(device);
            pb::Tuple& time = *byDevice[device].add_times();
            time.add_int64_values(absolute(slices.start[slice]));
            time.add_int64_values(slices.duration[slice]);
            exec.set_run_count(exec.run_count() + slices.counted[slice]);
            if (!exec.has_all_start_micros())
                exec.set_all_start_micros(absolute(slices.start[slice]));
            exec.set_latest_end_micros(std::max(exec.latest_end_micros(), absolute(slices.end(slice))));
        }
        // A step that mentions the op only on a lane that adds to no sum still counts towards its mean.
        if (node.execs().size() < m_profile.ops[op].recordedSteps) {
            if (m_drawnSlices.empty())
                gatherDrawnSlices();
            for (const SliceId slice : m_drawnSlices[op])
                execOf(node, slices.step[slice]);
        }
    }

    /// Adds to `memory` the sample that the op's record left on its device's counter. That is the first sample at or
    /// after the record's time.
    void addSample(pb::ExecMemory& memory, const OpRecord& opRecord) const
    {
        const auto counter = m_counters.find(opRecord.device);
        if (counter == m_counters.end())
            return;
        const auto& samples = counter->second->samples;
        const auto sample = std::partition_point(samples.begin(), samples.end(),
                                                 [&](const Sample& s) { return s.time < opRecord.time; });
        if (sample != samples.end()) {
            memory.set_memory_micros(absolute(sample->time));
            // A larger value would not fit the 63 bits of the field.
            constexpr double kMostBytes = 9e18;
            memory.set_allocator_bytes_in_use(static_cast<std::int64_t>(std::min(sample->value, kMostBytes)));
        }
    }

    void fillMemory(pb::ProfileNode& node, OpId op)
    {
        for (const OpRecord* opRecord : m_opRecords[op]) {
            pb::ExecProfile& exec = execOf(node, opRecord->step);
            exec.set_run_count(exec.run_count() + opRecord->runCount);
            if (!opRecord->hasBytes())
                continue;
            pb::ExecMemory& memory = *exec.add_memory_execs();
            memory.set_memory_micros(absolute(opRecord->time));
            memory.set_requested_bytes(opRecord->requestedBytes);
            memory.set_peak_bytes(opRecord->peakBytes);
            memory.set_residual_bytes(opRecord->residualBytes);
            memory.set_output_bytes(opRecord->outputBytes);
            addSample(memory, *opRecord);
        }
        const auto slices = m_slicesByOp[op];
        if (slices.empty())
            return;
        for (const Allocation* allocation : m_allocations[op]) {
            // An allocation goes to the step of the op's last slice that started before it, or else to that of its
            // first slice.
            const auto after = std::partition_point(slices.begin() + 1, slices.end(), [&](SliceId slice) {
                return m_profile.slices.start[slice] <= allocation->birth;
            });
            pb::ExecProfile& exec = execOf(node, m_profile.slices.step[*(after - 1)]);
            if (allocation->persistent) {
                exec.add_memory_execs()->set_accelerator_persistent_bytes(allocation->bytes);
            } else {
                pb::AllocationRecord& record = *exec.add_allocations();
                record.set_alloc_micros(absolute(allocation->birth));
                record.set_alloc_bytes(allocation->bytes);
            }
        }
    }

    const Profile& m_profile;
    Sink& m_sink;
    SlicesByOp m_slicesByOp;
    Column<OpId, std::vector<const OpRecord*>> m_opRecords;
    Column<OpId, std::vector<const Allocation*>> m_allocations;
    std::map<OpId, std::vector<SliceId>> m_drawnSlices;
    std::map<DeviceId, const Counter*> m_counters;
    Column<StringId, bool> m_usedStrings;
};

} // namespace

void writeProfileProto(const Profile& profile, Sink& sink)
{
    ProfileWriter(profile, sink).write();
}

} // namespace opscope
