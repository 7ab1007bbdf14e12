#include "base/text.h"
#include "diagnosis/findings/culprits.h"
#include "schedule/blame.h"

#include <fmt/format.h>

namespace opscope {

std::vector<Finding> findInputWaits(const Inspection& inspection)
{
    const PieceTest isInput = [&](PieceId piece) { return inspection.ownerOf(piece).activity == Activity::Input; };
    const double saving = inspection.savingWithout(isInput);
    if (saving <= 0)
        return {};

    std::set<StringId> types;
    const Slices& slices = inspection.profile.slices;
    for (const SliceId slice : slices.ids()) {
        if (slices.work[slice] == WorkKind::Input)
            types.insert(inspection.profile.ops[slices.op[slice]].type);
    }
    const bool hasNoWorkers = std::ranges::any_of(
        types, [&](StringId type) { return text::contains(inspection.profile.strings[type], "_SingleProcess"); });
    const FrameId frame =
        blameForInput(*inspection.summary.index, inspection.path(), inspection.progress).mainFunction();
    return {{
        .kind = "input",
        .title = "The step waits for its input",
        .evidence =
            fmt::format("Fetching data takes {}.", inspection.describeWallTime(inspection.wallMicrosOf(isInput))),
        .advice = hasNoWorkers
                      ? "The DataLoader has no workers. Give it num_workers, so that it loads while the step runs."
                      : "Prefetch, use more loader workers, or make the preprocessing cheaper.",
        .frame = frameLabel(inspection.profile, frame),
        .microsAtStake = saving,
        .link = linkToFunction(inspection.profile, frame, inspection.linkToTypes(types)),
        .explains = isInput,
    }};
}

} // namespace opscope
