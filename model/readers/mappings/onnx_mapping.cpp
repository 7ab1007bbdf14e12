#include "base/text.h"
#include "readers/mappings/mappings.h"
#include "readers/trace/nesting.h"
#include "readers/trace/op_table.h"
#include "readers/trace/step_spans.h"

namespace opscope {
namespace {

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

StepSpans modelRuns(Events& events)
{
    std::vector<RunId> found;
    for (const RunId run : events.slices()) {
        if (events.name(run) == "model_run")
            found.push_back(run);
    }
    const Runs& runs = events.runs;
    std::stable_sort(found.begin(), found.end(), [&](RunId a, RunId b) { return runs.start[a] < runs.start[b]; });
    std::vector<StepSpans::Span> spans;
    spans.reserve(found.size());
    for (const RunId run : found)
        spans.push_back({runs.start[run], runs.end(run), events.builder.step(std::ssize(spans))});
    return StepSpans(std::move(spans));
}

} // namespace

bool isOnnx(Events& events)
{
    const StringId node = events.builder.draft().strings.find("Node");
    for (const RunId run : node ? events.slices() : IdRange<RunId>()) {
        if (events.category(run) == node && events.textId(run, Key::OpName))
            return true;
    }
    return false;
}

void mapOnnx(Events& events)
{
    ProfileBuilder& builder = events.builder;
    Profile& profile = builder.draft();
    Runs& runs = events.runs;
    profile.producer = "ONNX Runtime";
    profile.stacksHint =
        "ONNX Runtime records no Python stacks. The Scope view follows the names of the model's nodes.";

    OpTable ops(events);
    const StepSpans steps = modelRuns(events);
    absl::flat_hash_map<StringId, OpId> opsByName;
    std::vector<RunId> kernels;
    for (const LaneId lane : events.lanes()) {
        builder.progress().check();
        events.lane(lane).device = events.device("cpu", DeviceRole::Host, "ONNX Runtime threads");
        for (const RunId run : events.lane(lane).runs) {
            const std::string_view category = builder[events.category(run)];
            const std::string_view name = events.name(run);
            runs.step[run] = steps.at(runs.start[run]);
            if (category == "Kernel")
                kernels.push_back(run);
            if (category != "Node" || !name.ends_with(kOpSuffix))
                continue;
            const OpId op = ops.get(pathOf(builder, name.substr(0, name.size() - kOpSuffix.size())),
                                    events.textId(run, Key::OpName));
            opsByName[runs.name[run]] = runs.op[run] = op;
            runs.kind[run] = RunKind::Cpu;
            runs.counted[run] = 1;
            runs.shapes[run] = events.textId(run, Key::InputShapes);
            const std::string_view provider = events.text(run, Key::Provider);
            builder.insert(profile.ops[op].devices,
                           builder.intern((events.rank.empty() ? "" : events.rank + "/").append(provider)));
            if (const std::int64_t bytes = events.size(run, Key::OutputSize).value_or(0); bytes > 0) {
                profile.tallies.push_back({.op = op,
                                           .step = runs.step[run],
                                           .device = events.lane(lane).device,
                                           .time = runs.start[run],
                                           .outputBytes = bytes});
            }
        }
        computeSelfTimes(events, lane);
    }

    // Kernels may share a thread id with the host, so they move to a lane of their own.
    const LaneId kernelLane =
        kernels.empty() ? LaneId()
                        : profile.lanes.add({.device = events.device("gpu", DeviceRole::Execution), .nests = false});
    for (const RunId run : kernels) {
        const StringId type = events.textId(run, Key::OpName);
        const auto parent = opsByName.find(events.textId(run, Key::ParentName));
        runs.lane[run] = kernelLane;
        runs.self[run] = runs.duration[run];
        if (!type)
            ops.assign(run, ops.unattributed(run), RunKind::Accelerator);
        else if (parent != opsByName.end() && profile.ops[parent->second].type == type)
            ops.assign(run, parent->second, RunKind::Accelerator, false);
        else
            ops.assign(run, ops.get(builder.path({}, type), type), RunKind::Accelerator, false);
    }
    ops.noteUnattributed();
}

} // namespace opscope
