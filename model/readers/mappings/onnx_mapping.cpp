#include "base/text.h"
#include "passes/nesting.h"
#include "readers/mappings/mappings.h"
#include "readers/trace/signatures.h"

#include <algorithm>

namespace opscope {
namespace {

const TextKey kOpName{"op_name"};
const TextKey kParentName{"parent_name"};
const TextKey kProvider{"provider"};
const TextKey kInputShapes{"input_type_shape"};
const TextKey kOutputShapes{"output_type_shape"};
const NumberKey kOutputSize{"output_size"};

/// ONNX Runtime writes three slices for each node. The one whose name has this ending is the node's work.
constexpr std::string_view kOpSuffix = "_kernel_time";

PathId pathOf(ProfileBuilder& builder, std::string_view name)
{
    PathId path;
    for (const std::string_view part : text::split(name, "/")) {
        if (!part.empty())
            path = builder.path(path, part);
    }
    return path ? path : builder.path({}, name);
}

class OnnxMapping : public TraceMapping {
public:
    explicit OnnxMapping(Events& events)
        : m_events(events), m_builder(events.builder), m_slices(events.slices), m_signatures(m_builder)
    {
    }

    void findRelations(SliceRelations& relations) override
    {
        m_builder.provenance().producer = "ONNX Runtime";
        m_builder.provenance().stacksHint =
            "ONNX Runtime records no Python stacks. The Scope view follows the names of the model's nodes.";
        for (const LaneId lane : m_events.lanes())
            m_builder.placeLane(lane, m_events.device(lane, "cpu", DeviceRole::Host, "ONNX Runtime threads"));

        std::vector<SliceId> modelRuns;
        for (const SliceId slice : m_events.sliceIds()) {
            const bool isModelRun = m_events.name(slice) == "model_run";
            relations.roles[slice] = isModelRun || isNode(slice) ? SliceRole::HostWork : SliceRole::Label;
            if (isModelRun)
                modelRuns.push_back(slice);
        }
        std::stable_sort(modelRuns.begin(), modelRuns.end(),
                         [&](SliceId a, SliceId b) { return m_slices.start[a] < m_slices.start[b]; });
        for (const SliceId slice : modelRuns)
            relations.stepIntervals.push_back({slice, m_builder.step(std::ssize(relations.stepIntervals))});
        // Several `model_run` slices may overlap in time, so a node takes its step from the one around it on its own
        // thread, if there is one.
        relations.stepRoots = relations.stepIntervals;
    }

    void nameOps(const SliceRelations& /*relations*/, OpTable& ops) override
    {
        std::vector<SliceId> kernels;
        for (const LaneId lane : m_events.lanes()) {
            m_builder.progress().check();
            for (const SliceId slice : m_events.lane(lane).slices) {
                if (isNode(slice))
                    nameNode(slice, ops);
                else if (m_builder[m_events.category(slice)] == "Kernel")
                    kernels.push_back(slice);
            }
            computeSelfTimes(m_builder, lane);
        }
        if (kernels.empty())
            return;

        // Kernels may share a thread id with the host, so they move to a lane of their own.
        const DeviceId gpu = m_events.device(m_slices.lane[kernels.front()], "gpu", DeviceRole::Execution);
        const LaneId kernelLane = m_builder.addLane({.device = gpu, .nests = false});
        const Process& process = m_events.process(m_slices.lane[kernels.front()]);
        m_builder.setRecordedThread(kernelLane, {process.id, process.name});
        for (const SliceId slice : kernels) {
            m_builder.setLane(slice, kernelLane);
            m_builder.setParent(slice, {});
            m_builder.setSelfTime(slice, m_slices.duration[slice]);
            nameKernel(slice, ops);
        }
    }

private:
    bool isNode(SliceId slice) const
    {
        return m_builder[m_events.category(slice)] == "Node" && m_events.name(slice).ends_with(kOpSuffix);
    }

    void nameNode(SliceId slice, OpTable& ops)
    {
        std::string_view name = m_events.name(slice);
        name.remove_suffix(kOpSuffix.size());
        const OpId op = ops.get(pathOf(m_builder, name), m_events.textId(slice, kOpName));
        m_opsByName[m_slices.name[slice]] = op;
        m_builder.setOp(slice, op, SliceKind::Cpu, true);
        const SignatureId signature =
            m_signatures.ofOnnx(m_events.textId(slice, kInputShapes), m_events.textId(slice, kOutputShapes));
        m_builder.setDetails(slice, {.signature = signature});

        // All providers run on the same threads, so the op's device is its provider and not its lane's.
        std::string device(m_builder.profile().rankName(m_events.rank));
        if (!device.empty())
            device += '/';
        device += m_events.text(slice, kProvider);
        m_builder.insert(m_builder.op(op).devices, m_builder.intern(device));

        if (const std::int64_t bytes = m_events.size(slice, kOutputSize).value_or(0); bytes > 0) {
            m_builder.addOpRecord({.op = op,
                                   .step = m_slices.step[slice],
                                   .device = m_events.lane(m_slices.lane[slice]).device,
                                   .time = m_slices.start[slice],
                                   .outputBytes = bytes});
        }
    }

    void nameKernel(SliceId slice, OpTable& ops)
    {
        const StringId type = m_events.textId(slice, kOpName);
        if (!type) {
            ops.assign(slice, ops.unattributed(slice), SliceKind::Accelerator);
            return;
        }
        const auto node = m_opsByName.find(m_events.textId(slice, kParentName));
        const bool hasNode = node != m_opsByName.end() && m_builder.op(node->second).type == type;
        const OpId op = hasNode ? node->second : ops.get(m_builder.path({}, type), type);
        ops.assign(slice, op, SliceKind::Accelerator, false);
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    const Slices& m_slices;
    Signatures m_signatures;
    absl::flat_hash_map<StringId, OpId> m_opsByName;
};

} // namespace

std::unique_ptr<TraceMapping> onnxMapping(Events& events, const TraceHeader& /*header*/)
{
    const StringId node = events.builder.profile().strings->find("Node");
    if (!node)
        return nullptr;
    for (const SliceId slice : events.sliceIds()) {
        if (events.category(slice) == node && events.textId(slice, kOpName))
            return std::make_unique<OnnxMapping>(events);
    }
    return nullptr;
}

} // namespace opscope
