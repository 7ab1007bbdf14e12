#include "diagnosis/findings/findings.h"

#include "costs/roofs.h"

namespace opscope {

// The list below is the registry of findings. Each line names the function that applies a rule, which is in the rule's
// own file, and what it takes. Causes come first, and then symptoms, which report only what the causes leave
// unexplained. Then come the rules about single kernels, each of which leaves alone the kernels that an earlier rule
// would change. The rules about memory come last. docs/summary.md lists the thresholds, and docs/memory.md those about
// memory.
// clang-format off
#define OPSCOPE_FOR_EACH_RULE(DO)                                                       \
    DO(findCompilation, Inspection, "compilation", Needs::Nothing)                      \
    DO(findSlowSteps, PlanSoFar, "slow_step", Needs::Steps)                             \
    DO(findStragglingRank, Inspection, "straggler", Needs::Ranks)                       \
    DO(findPipelineBubble, Inspection, "pipeline_bubble", Needs::Ranks)                 \
    DO(findInputWaits, Inspection, "input", Needs::Nothing)                             \
    DO(findAllocations, Inspection, "allocation", Needs::Nothing)                       \
    DO(findOpByOpDispatch, Inspection, "not_compiled", Needs::Nothing)                  \
    DO(findGraphBreaks, Inspection, "graph_breaks", Needs::Nothing)                     \
    DO(findUnfusedOptimizer, Inspection, "unfused_optimizer", Needs::Nothing)           \
    DO(findMissingKvCache, Inspection, "no_kv_cache", Needs::Shapes)                    \
    DO(findCpuOps, Inspection, "cpu_op", Needs::Nothing)                                \
    DO(findPythonCode, PlanSoFar, "python_code", Needs::Stacks)                         \
    DO(findUnfusedBatchNorm, Inspection, "unfused_batch_norm", Needs::Nothing)          \
    DO(findChannelsLast, Inspection, "nhwc_on_gpu", Needs::Nothing)                     \
    DO(findExposedCopies, PlanSoFar, "copies", Needs::Nothing)                          \
    DO(findBlocking, PlanSoFar, "blocking", Needs::Nothing)                             \
    DO(findLaunchBursts, PlanSoFar, "tiny_kernels", Needs::Nothing)                     \
    DO(findSmallCollectives, Inspection, "small_collectives", Needs::Nothing)           \
    DO(findExposedCommunication, Inspection, "communication", Needs::Nothing)           \
    DO(findImbalance, PlanSoFar, "unbalanced", Needs::Nothing)                          \
    DO(findSpelledOutAttention, PlanSoFar, "unfused_attention", Needs::ShapesOnGpu)     \
    DO(findLayoutConversions, PlanSoFar, "layout_conversion", Needs::Nothing)           \
    DO(findFp32Matmuls, PlanSoFar, "fp32_matmul", Needs::Nothing)                       \
    DO(findUnalignedMatmuls, PlanSoFar, "unaligned_matmul", Needs::ShapesAndPeaks)      \
    DO(findElementwiseChains, PlanSoFar, "unfused_elementwise", Needs::Nothing)         \
    DO(findSmallGrids, PlanSoFar, "small_grid", Needs::Grids)                           \
    DO(findOutOfMemory, Inspection, "out_of_memory", Needs::Memory)                     \
    DO(findMemoryGrowth, Inspection, "memory_growth", Needs::Memory)                    \
    DO(findMemorySpike, Inspection, "memory_spike", Needs::Memory)                      \
    DO(findUnusedReserve, Inspection, "fragmentation", Needs::Memory)
// clang-format on

#define OPSCOPE_DECLARE(rule, Input, kind, needs) std::vector<Finding> rule(const Input&);
#define OPSCOPE_LIST(rule, Input, kind, needs) Rule{rule, kind, needs},

OPSCOPE_FOR_EACH_RULE(OPSCOPE_DECLARE)

namespace {

bool knowsPeaks(const Inspection& inspection)
{
    const Roofs roofs(inspection.profile, inspection.costs(), inspection.summary.peaks);
    for (const DeviceId device : inspection.profile.devices.ids()) {
        if (roofs.of(device).gbPerSecond > 0)
            return true;
    }
    return false;
}

/// Returns what the recording lacks for a rule. It is empty if nothing is lacking, and if the rule is about something
/// that the program does not have, such as a GPU.
std::string_view missingFor(const Inspection& inspection, Needs needs)
{
    const Profile& profile = inspection.profile;
    const Program& program = inspection.program;
    const bool hasGpu = !inspection.accelerators.empty();
    const std::string_view shapes = program.hasShapes     ? ""
                                    : program.usesPyTorch ? "shapes (record_shapes=True)"
                                                          : "the shapes of ops";
    switch (needs) {
    case Needs::Nothing:
        break;
    case Needs::Stacks:
        if (profile.runsPython && !profile.slices.any(SliceKind::PythonFrame))
            return program.usesPyTorch ? "Python stacks (with_stack=True)" : "Python stacks (python_tracer_level=1)";
        break;
    case Needs::Shapes:
        return shapes;
    case Needs::ShapesAndPeaks:
        if (hasGpu && shapes.empty() && !knowsPeaks(inspection))
            return "the device's peaks (-peak_teraflops and -peak_gb_per_s)";
        [[fallthrough]];
    case Needs::ShapesOnGpu:
        return hasGpu ? shapes : "";
    case Needs::Steps:
        return inspection.coverage.front().stepCount() < 3 ? "three steady steps or more" : "";
    case Needs::Ranks:
        return missingRankCount(profile) > 0 ? "the traces of all ranks" : "";
    case Needs::Grids:
        return hasGpu && (profile.launchConfigs.empty() || profile.gpus.empty())
                   ? "the kernels' grids and the GPU's model"
                   : "";
    case Needs::Memory:
        if (inspection.summary.peakBytes)
            break;
        if (!program.usesPyTorch)
            return "memory events";
        return inspection.profile.versions.empty() ? "memory events (profile_memory=True)"
                                                   : "memory events (opscope record --memory)";
    }
    return {};
}

} // namespace

std::span<const Rule> rules()
{
    static constexpr std::array kRules{OPSCOPE_FOR_EACH_RULE(OPSCOPE_LIST)};
    return kRules;
}

std::string_view missingForTimes(const Inspection& inspection)
{
    if (inspection.profile.isPartialExport)
        return "the recording itself, or an export of whole steps";
    if (inspection.coverage.empty())
        return "times that were recorded in full";
    return inspection.isAllStartUp() ? "a recording that goes on after the start-up" : "";
}

std::vector<Unchecked> uncheckedRules(const PlanSoFar& inspection)
{
    std::vector<Unchecked> unchecked;
    for (const Rule& rule : rules()) {
        std::string_view needs = rule.needs == Needs::Memory ? "" : missingForTimes(inspection);
        if (needs.empty())
            needs = missingFor(inspection, rule.needs);
        if (!needs.empty() && !inspection.reportedKinds.contains(std::string(rule.kind)))
            unchecked.push_back({rule.kind, needs});
    }
    return unchecked;
}

} // namespace opscope
