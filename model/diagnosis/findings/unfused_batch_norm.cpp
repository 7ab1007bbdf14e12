#include "base/text.h"
#include "diagnosis/findings/culprits.h"

namespace opscope {

/// Finds batch normalisation that is built from separate ops. The rule is one of the two in tfprof's operation checker.
std::vector<Finding> findUnfusedBatchNorm(const Inspection& inspection)
{
    const Profile& profile = inspection.profile;
    if (!profile.isTfprofGraph)
        return {};

    Column<PathId, bool> isInBatchNorm;
    for (const Path& path : profile.paths) {
        const bool isBelowOne = path.parent && isInBatchNorm[path.parent];
        isInBatchNorm.push_back(isBelowOne || text::contains(profile.strings[path.part], "BatchNorm"));
    }
    Figures figures;
    for (const OpId id : profile.ops.ids()) {
        const Op& op = profile.ops[id];
        if (text::contains(profile.strings[op.type], "FusedBatchNorm"))
            return {};
        if (isInBatchNorm[op.path])
            figures += inspection.figuresOf(id);
    }
    if (!figures.ran())
        return {};
    const PieceTest isSuchOp = [&](PieceId piece) {
        return inspection.opOf(piece) != nullptr && isInBatchNorm[inspection.opOf(piece)->path];
    };
    return {{
        .kind = "unfused_batch_norm",
        .title = "Batch normalisation is built from separate ops",
        .evidence = inspection.describeOps(figures),
        .advice = "Use FusedBatchNorm, by passing fused=True.",
        .place = placeOf(inspection, isSuchOp),
        .link = {&kScopeView, [](Options& options) { options.startNames = {".*BatchNorm.*"}; }},
        .remedy = inspection.removing(isSuchOp),
    }};
}

} // namespace opscope
