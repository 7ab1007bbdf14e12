#include "base/text.h"
#include "diagnosis/findings/culprits.h"

namespace opscope {

/// Finds ops that use the NHWC layout on a GPU. The rule is one of the two in tfprof's operation checker.
std::vector<Finding> findChannelsLast(const Inspection& inspection)
{
    const Profile& profile = inspection.profile;
    const auto isGpu = [&](StringId device) { return text::contains(profile.strings[device], "gpu:"); };
    Figures figures;
    std::set<StringId> types;
    Column<OpId, bool> isChannelsLast(profile.ops.size());
    for (const OpId id : profile.ops.ids()) {
        const Op& op = profile.ops[id];
        if (profile.strings[op.dataFormat] == "NHWC" && std::ranges::any_of(profile.list(op.devices), isGpu)) {
            figures += inspection.figuresOf(id);
            types.insert(op.type);
            isChannelsLast[id] = true;
        }
    }
    if (!figures.ran())
        return {};
    const PieceTest isSuchOp = [&](PieceId piece) {
        const SliceId slice = inspection.ownerOf(piece).slice;
        return slice && isChannelsLast[profile.slices.op[slice]];
    };
    return {{
        .kind = "nhwc_on_gpu",
        .title = "Ops on a GPU use the NHWC layout",
        .evidence = inspection.describeOps(figures),
        .advice = "Try data_format='NCHW', which cuDNN runs without transposing unless tensor cores are used.",
        .place = placeOf(inspection, isSuchOp),
        .link = inspection.linkToTypes(types),
        .remedy = inspection.removing(isSuchOp),
    }};
}

} // namespace opscope
