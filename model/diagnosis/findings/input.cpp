#include "base/text.h"
#include "diagnosis/findings/culprits.h"
#include "schedule/blame.h"

#include <fmt/format.h>

namespace opscope {

std::vector<Finding> findInputWaits(const Inspection& inspection)
{
    const PieceTest isInput = [&](PieceId piece) { return inspection.ownerOf(piece).activity == Activity::Input; };
    Remedy remedy = inspection.removing(isInput);
    if (!remedy.scenario)
        return {};
    remedy.explains = isInput;

    std::set<StringId> types;
    const Slices& slices = inspection.profile.slices;
    for (const SliceId slice : slices.ids()) {
        if (slices.work[slice] == WorkKind::Input)
            types.insert(inspection.profile.ops[slices.op[slice]].type);
    }
    const bool hasNoWorkers = std::ranges::any_of(
        types, [&](StringId type) { return text::contains(inspection.profile.strings[type], "_SingleProcess"); });
    const Blame blame = blameForInput(*inspection.summary.index, inspection.path(), inspection.progress);
    std::string_view advice = "Prefetch, load in parallel, or make the preprocessing cheaper.";
    if (hasNoWorkers)
        advice = "The DataLoader has no workers. Give it num_workers, so that it loads while the step runs.";
    else if (inspection.program.usesPyTorch)
        advice = "The loader's workers do not keep up. Use more of them, or make the preprocessing cheaper.";
    return {{
        .kind = "input",
        .title = "The step waits for its input",
        .evidence =
            fmt::format("Fetching data takes {}.", inspection.describeWallTime(inspection.wallMicrosOf(isInput))),
        .advice = std::string(advice),
        .place = placeOf(inspection.profile, blame, blame.mainStack()),
        .link = linkToFunction(inspection.profile, blame.functionOf(blame.mainStack()), inspection.linkToTypes(types)),
        .remedy = remedy,
    }};
}

} // namespace opscope
