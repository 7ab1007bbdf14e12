#include "base/memo.h"
#include "base/text.h"
#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/spans.h"
#include "schedule/thresholds.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace opscope {
namespace {

/// Holds the calls of an optimizer that update each parameter by itself.
struct PerParameterSteps {
    std::vector<SliceId> steps;
    std::vector<SliceId> ops;
    /// The types of the ops that compute. Each is one pass over the parameters or their state.
    std::set<StringId> types;
    /// The time from each step's first such op to its last, which leaves out a closure that it calls.
    std::vector<Spans::Span> updates;
};

PerParameterSteps perParameterStepsOf(const Inspection& inspection)
{
    constexpr std::size_t kFewestOps = 20;
    static const RE2 kUpdate(R"(aten::(add|sub|mul|div|lerp|addcmul|addcdiv|sqrt|rsqrt|pow|sign|maximum|neg)_?)");
    const Profile& profile = inspection.profile;
    const Slices& slices = profile.slices;
    PerParameterSteps found;
    Memo<StringId, bool> updates;
    for (const SliceId step : optimizerSteps(profile)) {
        std::vector<SliceId> ops;
        bool isFused = false;
        for (const SliceId slice : slicesInside(profile, step)) {
            if (slices.parent[slice] != step || slices.kind[slice] != SliceKind::Cpu)
                continue;
            const std::string_view type = profile.strings[inspection.typeOf(slice)];
            isFused = isFused || type.starts_with("aten::_foreach") || type.starts_with("aten::_fused");
            // A closure runs the model inside the step, and the update follows its backward pass.
            if (type.starts_with("aten::ones_like") || type.starts_with("autograd::"))
                ops.clear();
            else if (updates.get(inspection.typeOf(slice), [&] { return RE2::FullMatch(type, kUpdate); }))
                ops.push_back(slice);
        }
        if (isFused || ops.size() < kFewestOps)
            continue;
        found.steps.push_back(step);
        found.updates.push_back({slices.lane[step], {slices.start[ops.front()], slices.end(ops.back())}});
        for (const SliceId op : ops) {
            found.ops.push_back(op);
            found.types.insert(inspection.typeOf(op));
        }
    }
    return found;
}

std::string adviceToFuse(std::string_view annotation)
{
    static const RE2 kHasFused("Adam|AdamW|SGD|Adagrad");
    static const RE2 kHasForeach("Adadelta|Adafactor|Adamax|ASGD|NAdam|RAdam|RMSprop|Rprop");
    const std::string_view name = text::before(text::after(annotation, "#"), ".");
    if (RE2::FullMatch(name, kHasFused))
        return fmt::format("Use torch.optim.{} with fused=True.", name);
    if (RE2::FullMatch(name, kHasForeach))
        return fmt::format("Use torch.optim.{} with foreach=True.", name);
    return "Compile its step with torch.compile, or write it with the torch._foreach ops.";
}

} // namespace

/// Finds an optimizer that runs several ops for each parameter.
std::vector<Finding> findUnfusedOptimizer(const Inspection& inspection)
{
    // A fused optimizer still gathers its tensors in Python, and its one pass moves as much as this many of the ops.
    constexpr float kHostShareKept = 0.1F;
    constexpr float kPassesKept = 2.5;
    const PerParameterSteps optimizer = perParameterStepsOf(inspection);
    const double opCount = countPerStep(inspection, optimizer.ops);
    if (opCount == 0)
        return {};
    const Spans updates(inspection, optimizer.updates);
    const float computeShareKept = std::min(kPassesKept / static_cast<float>(optimizer.types.size()), 1.0F);
    Scenario fused = inspection.unchanged();
    std::vector<SliceId> kernels;
    for (const PieceId piece : inspection.graph.pieces.ids()) {
        const Owner& owner = inspection.ownerOf(piece);
        if (owner.activity == Activity::DeviceCompute && updates.launches(owner.slice)) {
            fused.factors[piece] = computeShareKept;
            kernels.push_back(owner.slice);
        } else if (updates.holds(piece)) {
            const bool computes =
                owner.activity == Activity::HostCompute &&
                inspection.profile.micros(inspection.graph.pieces[piece].time.length()) >= inference::kLongPauseMicros;
            fused.factors[piece] = computes ? computeShareKept : kHostShareKept;
        }
    }
    Remedy remedy = remedyOf(std::move(fused));
    remedy.explains = updates.test();
    remedy.claimedKernels = std::move(kernels);
    const PieceTest isChanged = [&](PieceId piece) { return remedy.scenario->factors[piece] < 1; };
    const StringId annotation = inspection.typeOf(optimizer.steps.front());
    return {{
        .kind = "unfused_optimizer",
        .title = "The optimizer updates each parameter by itself",
        .evidence = fmt::format("{} runs {}, which own {}.", inspection.profile.strings[annotation],
                                units::counted(std::llround(opCount), "op"),
                                inspection.describeWallTime(inspection.wallMicrosOf(isChanged))),
        .advice = adviceToFuse(inspection.profile.strings[annotation]),
        .place = placeOf(inspection, isChanged),
        .link = inspection.linkToTypes(optimizer.types),
        .remedy = remedy,
    }};
}

} // namespace opscope
