#include "diagnosis/findings/program.h"

#include <algorithm>

namespace opscope {

Program::Program(const Profile& profile)
    : usesPyTorch(profile.hasAutogradThreads),
      usesDdp(static_cast<bool>(profile.strings->find("DistributedDataParallel.forward"))),
      isServer(std::ranges::any_of(profile.steps, [](const Step& step) { return step.kind != StepKind::Plain; })),
      hasShapes(!profile.signatures.empty())
{
    for (const Op& op : *profile.ops) {
        const std::string_view type = op.role == OpRole::Annotation ? profile.strings[op.type] : "";
        usesFsdp = usesFsdp || type.starts_with("FSDP::") || type.starts_with("FullyShardedDataParallel");
    }
    const Slices& slices = profile.slices;
    const bool hasExecutors = slices.any(WorkKind::Executing) || !std::ranges::all_of(profile.lanes, &Lane::nests);
    usesTensorFlow = hasExecutors && !usesPyTorch && !slices.any(WorkKind::Launch);
    for (const SliceId slice : slices.any(WorkKind::Dispatch) ? slices.ids() : IdRange<SliceId>()) {
        if (slices.work[slice] == WorkKind::Dispatch) {
            const std::string_view name = profile.strings[slices.name[slice]];
            usesJax = name.starts_with("Pjit") || name.starts_with("Jax");
            break;
        }
    }
}

} // namespace opscope
