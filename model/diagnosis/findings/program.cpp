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
        const std::string_view type = profile.strings[op.type];
        // Old releases do not mark DDP, but it alone reduces in the middle of the backward pass.
        usesDdp = usesDdp || (op.gradient && type.ends_with(":all_reduce"));
        usesFsdp = usesFsdp || type.starts_with("FSDP::") || type.starts_with("FullyShardedDataParallel");
    }
    const Slices& slices = profile.slices;
    for (const SliceId slice : slices.any(WorkKind::Dispatch) ? slices.ids() : IdRange<SliceId>()) {
        if (slices.work[slice] == WorkKind::Dispatch) {
            const std::string_view name = profile.strings[slices.name[slice]];
            usesJax = name.starts_with("Pjit") || name.starts_with("Jax");
            break;
        }
    }
}

} // namespace opscope
