#include "base/memo.h"
#include "diagnosis/findings/kernel_changes.h"
#include "passes/work_names.h"

#include <fmt/format.h>

namespace opscope {

std::vector<Finding> findLayoutConversions(const PlanSoFar& inspection)
{
    const Profile& profile = inspection.profile;
    KernelChanges changes(inspection);
    Memo<StringId, bool> converts;
    for (const SliceId slice : profile.slices.ids()) {
        if (profile.slices.kind[slice] != SliceKind::Accelerator)
            continue;
        const StringId name = profile.kernelNameOf(slice);
        if (converts.get(name, [&] { return convertsLayout(profile.strings[name]); }) && changes.isOpen(slice))
            changes.scale(slice, 0);
    }
    if (!changes.owns(kLeastSaving))
        return {};
    return changes.complete({
        .kind = "layout_conversion",
        .title = "Convolutions convert between NCHW and NHWC",
        .evidence = fmt::format("Kernels that only change the layout own {}.",
                                inspection.describeWallTime(changes.wallMicros())),
        .advice = fmt::format("Keep the model and its input channels last, with {}. The saving assumes that those "
                              "kernels go and the others stay as they are.",
                              inspection.program.usesPyTorch ? ".to(memory_format=torch.channels_last)"
                                                             : "data_format='NHWC'"),
        .link = linkToRows(kKernelsView, {"(?i).*(nchw_?to|nhwc_?to|batched_transpose).*"}),
        .remedy = {.guessesKernels = true},
    });
}

} // namespace opscope
