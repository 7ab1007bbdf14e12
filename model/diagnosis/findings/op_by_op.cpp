#include "base/memo.h"
#include "base/text.h"
#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/spans.h"
#include "passes/work_names.h"
#include "profile/frames.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// Returns a test for the work of the ops that were dispatched one by one and that a compiler would fuse.
PieceTest fusableOps(const Inspection& inspection)
{
    const Profile& profile = inspection.profile;
    Column<PathId, bool> isOfPrimitive;
    for (const Path& path : *profile.paths) {
        const std::string_view name = profile.strings[path.part];
        isOfPrimitive.push_back(path.parent ? isOfPrimitive[path.parent]
                                            : callsOneJaxPrimitive(name) && !text::contains(name, "matmul") &&
                                                  !text::contains(name, "dot") && !text::contains(name, "einsum"));
    }
    return [&inspection, isOfPrimitive](PieceId piece) {
        const Op* op = inspection.opOf(piece);
        return op != nullptr && isOfPrimitive[op->path];
    };
}

} // namespace

/// Finds JAX code that runs outside `jax.jit`, so that each op is dispatched by itself.
std::vector<Finding> findOpByOpDispatch(const Inspection& inspection)
{
    constexpr double kFewestInStep = 10;
    // A longer pause between two ops is work of another kind, which a jit would not remove.
    constexpr double kLongestPauseMicros = 1000;
    if (!inspection.program.usesJax)
        return {};
    const Profile& profile = inspection.profile;
    const Slices& slices = profile.slices;
    Memo<StringId, bool> isPrimitive;
    std::vector<SliceId> calls;
    std::vector<Spans::Span> afterFirstCalls;
    SliceId previous;
    for (const SliceId slice : slices.ids()) {
        const bool follows = previous && slices.lane[previous] == slices.lane[slice];
        if (slices.work[slice] != WorkKind::Dispatch || (follows && slices.start[slice] < slices.end(previous)))
            continue;
        if (isPrimitive.get(slices.name[slice],
                            [&] { return callsOneJaxPrimitive(profile.strings[slices.name[slice]]); })) {
            // The first call of a run stays, since the jitted function needs one call too.
            if (follows && !calls.empty() && calls.back() == previous &&
                profile.micros(slices.start[slice] - slices.end(previous)) < kLongestPauseMicros)
                afterFirstCalls.push_back({slices.lane[slice], {slices.end(previous), slices.end(slice)}});
            calls.push_back(slice);
        }
        previous = slice;
    }
    const double count = countPerStep(inspection, calls);
    if (count < kFewestInStep)
        return {};

    const PieceTest isDispatching = [&inspection, isInRun = Spans(inspection, afterFirstCalls).test()](PieceId piece) {
        return isInRun(piece) && inspection.ownerOf(piece).activity != Activity::Waiting;
    };
    constexpr float kShareKeptByFusing = 0.25;
    Remedy remedy = remedyOf(inspection.scaled(inspection.scaled(inspection.unchanged(), isDispatching, 0),
                                               fusableOps(inspection), kShareKeptByFusing));
    remedy.explains = isDispatching;
    const FrameId function = functionAround(inspection, isDispatching);
    return {{
        .kind = "not_compiled",
        .title = "JAX runs op by op",
        .evidence = fmt::format("Dispatching {} one by one owns {}.", units::counted(std::llround(count), "op"),
                                inspection.describeWallTime(inspection.wallMicrosOf(isDispatching))),
        .advice = "Put that code under jax.jit, best together with the rest of the step. The saving assumes that its "
                  "ops then take a quarter of their time.",
        .place = {frameLabel(profile, function)},
        .link = linkToFunction(profile, function, linkToOrder(kOpView, "runs")),
        .remedy = remedy,
    }};
}

} // namespace opscope
