#include "diagnosis/verdict.h"

#include "diagnosis/findings/inspection.h"

namespace opscope {
namespace {

/// A gain is close to the largest if it is at least this share of it.
constexpr double kCloseShare = 0.7;
constexpr double kNearlyAll = 0.9;

bool isNearlyAlwaysBusy(const AcceleratorUse& use)
{
    return 1 - use.share(use.idle + use.unrecorded) > kNearlyAll;
}

double gainWithout(const Inspection& inspection, Bound bound)
{
    // Most waiting lies between the pieces, where a replay changes nothing.
    if (bound == Bound::Waiting)
        return microsOf(inspection.summary.split, bound);
    const PieceTest isOfGroup = [&](PieceId piece) { return boundOf(inspection.ownerOf(piece).activity) == bound; };
    return inspection.savingOf(inspection.scaled(inspection.unchanged(), isOfGroup, 0));
}

/// Returns the groups that may bound the step, with the one that owns most of it first. An accelerator that is nearly
/// always busy leaves the host nothing to gain, however little a faster accelerator would.
std::vector<Bound> candidatesOf(const Inspection& inspection)
{
    const WallSplit& split = inspection.summary.split;
    std::vector<Bound> bounds(kBounds.begin(), kBounds.end());
    if (!inspection.accelerators.empty() && std::ranges::all_of(inspection.accelerators, isNearlyAlwaysBusy))
        bounds = {Bound::Accelerator, Bound::Communication};
    std::ranges::stable_sort(bounds, std::greater(), [&](Bound bound) { return microsOf(split, bound); });
    // What the removal of waiting would gain cannot be replayed, so it is named only if it owns most.
    if (bounds.front() != Bound::Waiting)
        std::erase(bounds, Bound::Waiting);
    return bounds;
}

} // namespace

Verdict judge(const Inspection& inspection)
{
    const WallSplit& split = inspection.summary.split;
    const std::vector<Bound> candidates = candidatesOf(inspection);
    Verdict verdict{.bound = candidates.front(), .mostProfilerMicros = inspection.mostProfilerMicros()};
    const bool mayDiscountHost = verdict.mostProfilerMicros > 0 && !inspection.accelerators.empty();
    if (microsOf(split, verdict.bound) >= kNearlyAll * split.total() && !mayDiscountHost)
        return verdict;

    // No group gains more than it owns, so one that owns little needs no replay.
    double mostMicros = 0;
    double discountedMicros = 0;
    for (const Bound bound : candidates) {
        if (microsOf(split, bound) <= kCloseShare * mostMicros)
            break;
        const double micros = gainWithout(inspection, bound);
        if (bound == Bound::Host && mayDiscountHost && verdict.mostProfilerMicros > kNearlyAll * micros) {
            discountedMicros = micros;
            continue;
        }
        verdict.gains.push_back({bound, micros});
        mostMicros = std::max(mostMicros, micros);
    }
    verdict.discountsHost = discountedMicros > mostMicros;
    // If the profiler's cost is all that the host could gain, then the accelerator is what it would wait for next.
    if (verdict.discountsHost && inspection.shareOfStep(mostMicros) < kNotableShare) {
        verdict.bound = Bound::Accelerator;
        return verdict;
    }
    if (verdict.gains.empty())
        return verdict;
    std::ranges::stable_sort(verdict.gains, std::greater(), &Verdict::Gain::micros);
    verdict.bound = verdict.gains.front().bound;
    if (verdict.gains.size() > 1 && verdict.gains[1].micros > kCloseShare * mostMicros)
        verdict.alsoBound = verdict.gains[1].bound;
    // Input is the host's work too. A host that took no time would gain mostly by getting to its input sooner.
    if (verdict.bound == Bound::Host && verdict.alsoBound == Bound::Input)
        std::swap(verdict.bound, *verdict.alsoBound);
    return verdict;
}

} // namespace opscope
