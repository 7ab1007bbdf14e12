#include "base/memo.h"
#include "diagnosis/findings/culprits.h"
#include "passes/work_names.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// Marks the scopes that have accelerator work, or a runtime call, in or below them. The host's ops in such a scope
/// only prepare the accelerator's work.
Column<PathId, bool> acceleratedPaths(const Profile& profile)
{
    const Slices& slices = profile.slices;
    Column<PathId, bool> accelerated(profile.paths.size());
    for (const SliceId slice : slices.ids()) {
        if (!slices.isSummed(slice) ||
            (!profile.deviceOf(slice).accelerator && !profile.hasRole(slice, OpRole::RuntimeCall)))
            continue;
        for (PathId path = profile.ops[slices.op[slice]].path; path && !accelerated[path];
             path = profile.paths[path].parent)
            accelerated[path] = true;
    }
    return accelerated;
}

/// Says whether the recording shows which ops ran on an accelerator. A TensorFlow graph states where its ops were
/// placed. A trace shows that only through the kernels that it ties to ops, so most kernels must be tied to one.
bool showsPlacement(const Inspection& inspection)
{
    const Profile& profile = inspection.profile;
    if (!profile.runsPython)
        return inspection.summary.hasAccelerator;
    std::int64_t balance = 0;
    for (const SliceId slice : profile.slices.ids()) {
        if (profile.slices.kind[slice] == SliceKind::Accelerator &&
            (profile.slices.step[slice] || profile.steps.empty()))
            balance += profile.isUnattributed(profile.slices.op[slice]) ? -1 : 1;
    }
    return balance > 0;
}

/// Marks the ops that compute on the host and start no work on an accelerator.
Column<OpId, bool> hostOnlyOps(const Profile& profile)
{
    const Column<PathId, bool> accelerated = acceleratedPaths(profile);
    Memo<StringId, WorkKind> kinds;
    Column<OpId, bool> isHostOnly;
    for (const Op& op : profile.ops) {
        const bool computes =
            kinds.get(op.type, [&] { return kindOfHostOp(profile.strings[op.type]); }) == WorkKind::Compute;
        isHostOnly.push_back(computes && op.role == OpRole::Operator && !accelerated[op.path]);
    }
    return isHostOnly;
}

} // namespace

std::vector<Finding> findCpuOps(const Inspection& inspection)
{
    // Ops whose runs are shorter than this on average are the framework's overhead, and not work that an accelerator
    // could take over.
    constexpr double kShortestRunMicros = 100;
    const Profile& profile = inspection.profile;
    if (!showsPlacement(inspection))
        return {};
    const auto isHostOnly = std::make_shared<const Column<OpId, bool>>(hostOnlyOps(profile));
    std::map<StringId, Figures> byType;
    for (const OpId op : profile.ops.ids()) {
        if ((*isHostOnly)[op])
            byType[profile.ops[op].type] += inspection.figuresOf(op);
    }

    std::vector<Finding> findings;
    for (const auto& [type, figures] : byType) {
        const double micros = inspection.micros(figures);
        const double share = inspection.shareOfOps(figures);
        if (share < kNotableShare || micros < kShortestRunMicros * inspection.period.scale()(figures, Figure::Runs))
            continue;
        const PieceTest isOfType = [&inspection, isHostOnly, wanted = type](PieceId piece) {
            const SliceId slice = inspection.ownerOf(piece).slice;
            return slice && (*isHostOnly)[inspection.profile.slices.op[slice]] &&
                   inspection.opOf(piece)->type == wanted && inspection.ownerOf(piece).activity != Activity::Input;
        };
        const Link link =
            inspection.linkToTypes({type}).with([](Options& options) { options.groupBy = Grouping::Device; });
        Remedy remedy = inspection.removing(isOfType);
        remedy.explains = isOfType;
        findings.push_back({
            .kind = "cpu_op",
            .title = fmt::format("{} runs on the CPU", profile.strings[type]),
            .evidence = fmt::format("It takes {} there, {} of all op time, although an accelerator is present.",
                                    inspection.summary.describe(micros), wholePercent(share)),
            .advice = "Place it on the accelerator, or replace it with ops that have an accelerator kernel.",
            .place = placeOf(inspection, isOfType),
            .link = link,
            .remedy = remedy,
        });
    }
    return findings;
}

} // namespace opscope
