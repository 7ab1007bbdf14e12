#include "diagnosis/key_figures.h"

#include "diagnosis/summary_wording.h"

#include <fmt/format.h>

namespace opscope {
namespace {

std::string_view wholeOf(const Summary& summary)
{
    return summary.isPerStep ? "the step" : "the time";
}

} // namespace

std::optional<double> busyShareOf(const Summary& summary)
{
    double idle = 0;
    double wall = 0;
    for (const AcceleratorUse& use : summary.accelerators) {
        idle += static_cast<double>(use.idle);
        wall += static_cast<double>(use.wall());
    }
    return wall > 0 ? std::optional(1 - idle / wall) : std::nullopt;
}

KeyFigures keyFiguresOf(const Summary& summary)
{
    // A smaller share would read as 0.0%, and a smaller rate would need an exponent.
    constexpr double kLeastShareOfPeak = 0.0005;
    constexpr double kLeastTeraflopsPerSecond = 0.001;
    std::vector<KeyFigure> figures;
    if (summary.wall > 0)
        figures.push_back({units::roundTime(summary.stepMicros), summary.isPerStep ? "a step" : "wall time"});
    if (const std::optional<double> busy = busyShareOf(summary))
        figures.push_back({units::percent(*busy, 0), forThisAccelerator("GPU busy", summary.profile())});
    const Utilisation all = sumOf(summary.utilisation);
    const std::string_view atLeast = all.teraflopsPerSecond() && lacksSomeFlops(summary) ? "\u2265 " : "";
    if (const std::optional<double> share = all.shareOfPeak(); share >= kLeastShareOfPeak)
        figures.push_back({fmt::format("{}{}", atLeast, units::percent(*share)), "of peak flops"});
    else if (const std::optional<double> rate = all.teraflopsPerSecond(); rate >= kLeastTeraflopsPerSecond)
        figures.push_back({fmt::format("{}{}", atLeast, units::rate(*rate)), "TFLOP/s"});
    if (summary.peakBytes) {
        const std::optional<std::int64_t> capacity = summary.capacityBytes;
        figures.push_back({units::roundBytes(static_cast<double>(*summary.peakBytes)),
                           capacity ? "peak, of " + units::roundBytes(static_cast<double>(*capacity)) : "peak memory"});
    }
    return {std::move(figures)};
}

KeyFigures keyChangesOf(const Summary& summary)
{
    if (!summary.stepChange)
        return {};
    const StepChange& step = *summary.stepChange;
    std::vector<KeyFigure> figures{
        {units::roundTime(step.beforeMicros + step.change.micros), "now"},
        {units::roundTime(step.beforeMicros), "before"},
        {signedRoundTime(step.change.micros), step.change.isWithinNoise() ? "within noise" : "measured"}};
    if (summary.predictedSavingMicros)
        figures.push_back({signedRoundTime(-*summary.predictedSavingMicros), "predicted"});
    return {std::move(figures)};
}

FindingCard cardOf(const Summary& summary, const Finding& finding)
{
    FindingCard card{&finding, describe(finding.place), describeStake(summary, finding)};
    if (finding.bytesAtStake) {
        card.saving = {units::roundBytes(*finding.bytesAtStake), "of memory"};
        return card;
    }
    const auto shareOf = [&](double micros) { return summary.stepMicros > 0 ? micros / summary.stepMicros : 0; };
    card.saving = {signedRoundTime(-finding.microsAtStake),
                   fmt::format("{} of {}", units::percent(shareOf(finding.microsAtStake), 0), wholeOf(summary))};
    if (const std::optional<SavingRange> range = wideRangeOf(finding))
        card.saving.caption +=
            fmt::format("\n{} to {}", units::roundTime(range->leastMicros), units::roundTime(range->mostMicros));
    card.outcome = {units::roundTime(finding.stepAfterMicros.value_or(0)),
                    summary.isPerStep ? "then the step takes" : "then it takes"};
    // Changes may gain less together than each would alone, and the two figures then do not subtract.
    double beforeMicros = summary.stepMicros;
    for (const Finding& earlier : summary.plan.findings) {
        if (&earlier == &finding)
            break;
        beforeMicros = earlier.stepAfterMicros.value_or(beforeMicros);
    }
    constexpr double kLargestSlip = 0.03;
    if (std::abs(beforeMicros - finding.stepAfterMicros.value_or(0) - finding.microsAtStake) >
        kLargestSlip * finding.microsAtStake) {
        card.saving.caption.insert(0, "on its own\n");
        card.outcome.caption = "with those above,";
    }
    card.remainingShare = shareOf(finding.stepAfterMicros.value_or(0));
    return card;
}

} // namespace opscope
