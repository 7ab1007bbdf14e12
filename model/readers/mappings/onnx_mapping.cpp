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

/// Of the three slices that a node has, the one with this ending is its work.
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
        : m_events(events), m_builder(events.builder), m_runs(events.runs), m_signatures(m_builder)
    {
    }

    void findClues(Clues& clues) override
    {
        m_builder.provenance().producer = "ONNX Runtime";
        m_builder.provenance().stacksHint =
            "ONNX Runtime records no Python stacks. The Scope view follows the names of the model's nodes.";
        for (const LaneId lane : m_events.lanes())
            m_builder.placeLane(lane, m_events.device(lane, "cpu", DeviceRole::Host, "ONNX Runtime threads"));

        std::vector<RunId> modelRuns;
        for (const RunId run : m_events.slices()) {
            const bool isModelRun = m_events.name(run) == "model_run";
            clues.roles[run] = isModelRun || isNode(run) ? SliceRole::HostWork : SliceRole::Label;
            if (isModelRun)
                modelRuns.push_back(run);
        }
        std::stable_sort(modelRuns.begin(), modelRuns.end(),
                         [&](RunId a, RunId b) { return m_runs.start[a] < m_runs.start[b]; });
        for (const RunId run : modelRuns)
            clues.stepSpans.push_back({run, m_builder.step(std::ssize(clues.stepSpans))});
        // Runs of the model may overlap in time, so a node goes by the one around it on its own thread if there is one.
        clues.stepRoots = clues.stepSpans;
    }

    void nameOps(const Clues& /*clues*/, OpTable& ops) override
    {
        std::vector<RunId> kernels;
        for (const LaneId lane : m_events.lanes()) {
            m_builder.progress().check();
            for (const RunId run : m_events.lane(lane).runs) {
                if (isNode(run))
                    nameNode(run, ops);
                else if (m_builder[m_events.category(run)] == "Kernel")
                    kernels.push_back(run);
            }
            computeSelfTimes(m_builder, lane);
        }
        if (kernels.empty())
            return;

        // Kernels may share a thread id with the host, so they move to a lane of their own.
        const DeviceId gpu = m_events.device(m_runs.lane[kernels.front()], "gpu", DeviceRole::Execution);
        const LaneId kernelLane = m_builder.addLane({.device = gpu, .nests = false});
        for (const RunId run : kernels) {
            m_builder.setLane(run, kernelLane);
            m_builder.setParent(run, {});
            m_builder.setSelfTime(run, m_runs.duration[run]);
            nameKernel(run, ops);
        }
    }

private:
    bool isNode(RunId run) const
    {
        return m_builder[m_events.category(run)] == "Node" && m_events.name(run).ends_with(kOpSuffix);
    }

    void nameNode(RunId run, OpTable& ops)
    {
        std::string_view name = m_events.name(run);
        name.remove_suffix(kOpSuffix.size());
        const OpId op = ops.get(pathOf(m_builder, name), m_events.textId(run, kOpName));
        m_opsByName[m_runs.name[run]] = op;
        m_builder.setOp(run, op, RunKind::Cpu, true);
        const SignatureId signature =
            m_signatures.ofOnnx(m_events.textId(run, kInputShapes), m_events.textId(run, kOutputShapes));
        m_builder.setDetails(run, {.signature = signature});

        // All providers run on the same threads, so the op's device is its provider and not its lane's.
        std::string device(m_builder.profile().rankName(m_events.rank));
        if (!device.empty())
            device += '/';
        device += m_events.text(run, kProvider);
        m_builder.insert(m_builder.op(op).devices, m_builder.intern(device));

        if (const std::int64_t bytes = m_events.size(run, kOutputSize).value_or(0); bytes > 0) {
            m_builder.addOpRecord({.op = op,
                                   .step = m_runs.step[run],
                                   .device = m_events.lane(m_runs.lane[run]).device,
                                   .time = m_runs.start[run],
                                   .outputBytes = bytes});
        }
    }

    void nameKernel(RunId run, OpTable& ops)
    {
        const StringId type = m_events.textId(run, kOpName);
        if (!type) {
            ops.assign(run, ops.unattributed(run), RunKind::Accelerator);
            return;
        }
        const auto node = m_opsByName.find(m_events.textId(run, kParentName));
        const bool hasNode = node != m_opsByName.end() && m_builder.op(node->second).type == type;
        const OpId op = hasNode ? node->second : ops.get(m_builder.path({}, type), type);
        ops.assign(run, op, RunKind::Accelerator, false);
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    const Runs& m_runs;
    Signatures m_signatures;
    absl::flat_hash_map<StringId, OpId> m_opsByName;
};

} // namespace

std::unique_ptr<TraceMapping> onnxMapping(Events& events, const TraceHeader& /*header*/)
{
    const StringId node = events.builder.profile().strings->find("Node");
    if (!node)
        return nullptr;
    for (const RunId run : events.slices()) {
        if (events.category(run) == node && events.textId(run, kOpName))
            return std::make_unique<OnnxMapping>(events);
    }
    return nullptr;
}

} // namespace opscope
