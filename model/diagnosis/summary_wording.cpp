#include "diagnosis/summary_wording.h"

#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "base/words.h"
#include "costs/roofs.h"
#include "query/figures/op_figures.h"

#include "steps/unprofiled_step.h"
#include <absl/strings/str_replace.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace opscope {

namespace {

std::string_view mainActivityOfHost(const Summary& summary)
{
    const WallSplit& split = summary.split;
    const auto isCompiling = [&](const Finding& finding) {
        return finding.kind == "compilation" && 2 * finding.microsAtStake > microsOf(split, Bound::Host);
    };
    if (std::ranges::any_of(summary.plan.findings, isCompiling))
        return "compiling";
    if (split[Activity::Python] > std::max(split[Activity::Launching], split[Activity::HostCompute]))
        return "running Python";
    return split[Activity::Launching] > split[Activity::HostCompute] ? "launching work" : "computing on the CPU";
}

std::string describeNoise(const Change& change)
{
    if (!change.noiseMicros)
        return "with too few steps to tell that from noise";
    return fmt::format("{} the step-to-step noise of {}", change.isWithinNoise() ? "within" : "beyond",
                       units::time(*change.noiseMicros));
}

} // namespace

std::string forThisAccelerator(std::string_view words, const Profile& profile)
{
    const auto isTpu = [&](const Device& device) { return text::contains(profile.strings[device.accelerator], "tpu"); };
    return absl::StrReplaceAll(std::string(words),
                               {{"GPU", std::ranges::any_of(profile.devices, isTpu) ? "TPU" : "GPU"}});
}

bool lacksSomeFlops(const Summary& summary)
{
    const Profile& profile = summary.profile();
    const CostIndex& costs = costsOf(*summary.index);
    const Roofs roofs(profile, costs, summary.peaks);
    return std::ranges::any_of(costs.slices, [&](const CostedSlice& costed) {
        const bool isInSummary = profile.steps.empty() || profile.slices.step[costed.slice];
        const Cost& cost = costs.costOf(costed);
        const bool hasNoRate = cost.flops > 0 && costed.ticks > 0 && roofs.sumsOf(costed).timedFlops() == 0;
        return isInSummary && countsFlops(cost.family) && (std::isnan(cost.flops) || hasNoRate);
    });
}

std::string signedRoundTime(double micros)
{
    const std::string_view sign = micros < 0 ? "\u2212" : "+";
    return fmt::format("{}{}", micros == 0 ? "" : sign, units::roundTime(std::abs(micros)));
}

std::optional<SavingRange> wideRangeOf(const Finding& finding)
{
    // Where something else limits the gain, the two ends of the range meet.
    constexpr double kNarrowest = 1.05;
    const std::optional<SavingRange>& range = finding.range;
    return range && range->mostMicros > kNarrowest * range->leastMicros ? range : std::nullopt;
}

std::string describePlan(const Summary& summary)
{
    std::int64_t count = 0;
    double afterMicros = 0;
    for (const Finding& finding : summary.plan.findings) {
        count += finding.stepAfterMicros ? 1 : 0;
        afterMicros = finding.stepAfterMicros.value_or(afterMicros);
    }
    if (count == 0)
        return {};
    return fmt::format(
        "{} predicted to take {} from {} to {}.", count == 1 ? "One change is" : fmt::format("{} changes are", count),
        summary.isPerStep ? "the step" : "this time", units::time(summary.stepMicros), units::time(afterMicros));
}

std::string describeVerdict(const Summary& summary)
{
    const std::string_view subject = summary.isPerStep ? "The step" : "This time";
    if (summary.wall == 0)
        return "No wall time was recorded here.";
    if (summary.profile().isPartialExport)
        return "What bounds the time cannot be told from this export.";
    if (!summary.verdict)
        return "What bounds the time cannot be told, since too much of the accelerator's work was not recorded.";

    const Profile& profile = summary.profile();
    const WallSplit& split = summary.split;
    const Bound bound = summary.verdict->bound;
    const std::string part = fmt::format("{} of its {}", units::percent(microsOf(split, bound) / split.total(), 0),
                                         units::time(split.total()));
    const std::optional<Bound> second = summary.verdict->alsoBound;
    const std::string also = second ? ", and also by " + forThisAccelerator(phraseOf(*second), profile) : "";
    if (bound == Bound::Accelerator && summary.verdict->discountsHost)
        return fmt::format("{} takes {}, and but for the profiler's own cost it would be bound by {}.", subject,
                           units::time(split.total()), forThisAccelerator(phraseOf(bound), profile));
    // Beside a larger share in the bar, the share of the group that gains most would read as a contradiction.
    if (bound != boundOf(split) && !summary.verdict->gains.empty()) {
        const double gainMicros = std::ranges::find(summary.verdict->gains, bound, &Verdict::Gain::bound)->micros;
        const std::string name = forThisAccelerator(phraseOf(bound), profile);
        return fmt::format("{} is bound by {}{}: if {} took no time, its {} would be {}.", subject, name, also, name,
                           units::time(split.total()), units::time(split.total() - gainMicros));
    }
    if (bound == Bound::Waiting) {
        return fmt::format(
            "{} spends {} asleep, or {} that was not recorded.{}", subject, part,
            profile.runsPython ? "waiting for something" : "in something",
            second ? fmt::format(" It is also bound by {}.", forThisAccelerator(phraseOf(*second), profile)) : "");
    }
    if (bound == Bound::Host)
        return fmt::format("{} is bound by the host, which owns {}, mostly {}{}.", subject, part,
                           mainActivityOfHost(summary), also);
    return fmt::format("{} is bound by {}, which owns {}{}.", subject, forThisAccelerator(phraseOf(bound), profile),
                       part, also);
}

std::string describeGains(const Summary& summary)
{
    if (!summary.verdict)
        return {};
    std::vector<std::string> gains;
    for (const Verdict::Gain& gain : summary.verdict->gains) {
        gains.push_back(fmt::format("{} if {} took no time", units::time(gain.micros),
                                    forThisAccelerator(phraseOf(gain.bound), summary.profile())));
    }
    std::string words = gains.size() > 1 ? fmt::format("A replay gains {}. ", fmt::join(gains, ", and ")) : "";
    if (summary.verdict->mostProfilerMicros > 0) {
        words += fmt::format("Up to {} of the host's part may be the cost of recording Python stacks{}. ",
                             units::time(summary.verdict->mostProfilerMicros),
                             summary.verdict->discountsHost ? ", so the host is not named" : "");
    }
    return words;
}

std::string describeSetApart(const Summary& summary)
{
    constexpr std::size_t kMostNamed = 3;
    std::vector<std::string> parts;
    if (summary.isSteady && summary.setApart.startUpMicros > 0) {
        std::vector<std::string> numbers;
        for (const StepTime& step : summary.steps) {
            if (!step.isSteady)
                numbers.push_back(std::to_string(step.number));
        }
        const std::string steps =
            fmt::format(" (step{} {})", numbers.size() > 1 ? "s" : "", text::someOf(numbers, kMostNamed));
        parts.push_back(
            fmt::format("{} of start-up{}", units::time(summary.setApart.startUpMicros), numbers.empty() ? "" : steps));
    }
    if (summary.isSteady && summary.setApart.profilerMicros > 0)
        parts.push_back(units::time(summary.setApart.profilerMicros) + " of the profiler's own");
    if (const auto count = static_cast<std::int64_t>(summary.profile().steps.emptyCount); count > 0)
        parts.push_back(units::counted(count, "step") + " with no work");
    return parts.empty() ? "" : fmt::format("Set apart: {}.", fmt::join(parts, ", "));
}

std::string describeTrueStep(const Profile& profile)
{
    const std::optional<double> unprofiled = unprofiledStepMicros(profile);
    if (!unprofiled)
        return {};
    if (!profile.profiledStepMicros)
        return fmt::format("A step takes {} without the profiler.", units::time(*unprofiled));
    const std::string both = fmt::format("A step takes {} without the profiler, and took {} with it.",
                                         units::time(*unprofiled), units::time(*profile.profiledStepMicros));
    constexpr double kNegligibleShare = 0.02;
    const double corrected =
        wallMicrosPerStep(profile, coverageOf(profile, Period(profile, {StepChoice::Kind::Steady})));
    const bool isShorter = corrected < (1 - kNegligibleShare) * *profile.profiledStepMicros;
    std::string words = both + (isShorter ? " The host's times are corrected for that." : "");
    if (corrected > (1 + kNegligibleShare) * *unprofiled)
        words += fmt::format(" The host does not explain {} of the difference.", units::time(corrected - *unprofiled));
    constexpr double kClearlyQuicker = 0.8;
    if (corrected < kClearlyQuicker * *unprofiled)
        words += " The recorded steps may have missed a stall that others have; record more of them.";
    return words;
}

std::string describeEnvironment(const Profile& profile)
{
    constexpr std::size_t kMostHosts = 3;
    std::set<std::string> hosts;
    for (const Rank& rank : profile.ranks) {
        if (rank.host)
            hosts.emplace(profile.strings[rank.host]);
    }
    const std::string onHosts = hosts.empty() ? "" : ", on " + text::someOf({hosts.begin(), hosts.end()}, kMostHosts);
    return fmt::format("Recorded with {}{}", profile.versions, onHosts);
}

std::string describeHardware(const Profile& profile)
{
    std::map<std::string_view, std::int64_t> countOfModel;
    std::set<StringId> accelerators;
    for (const Device& device : profile.devices) {
        const StringId model = device.gpu ? profile.gpus[device.gpu].model : StringId();
        if (model && device.role == DeviceRole::Execution && accelerators.insert(device.accelerator).second)
            ++countOfModel[profile.strings[model]];
    }
    std::vector<std::string> parts;
    parts.reserve(countOfModel.size() + 1);
    for (const auto& [model, count] : countOfModel)
        parts.push_back(count == 1 ? std::string(model) : fmt::format("{} x {}", count, model));
    const std::int64_t recorded = recordedRankCount(profile);
    if (const std::int64_t missing = missingRankCount(profile); missing > 0)
        parts.push_back(fmt::format("{} of {} ranks", recorded, recorded + missing));
    else if (recorded > 1)
        parts.push_back(units::counted(recorded, "rank"));
    return fmt::to_string(fmt::join(parts, ", "));
}

std::string describeRecording(const Profile& profile)
{
    const std::string hardware = describeHardware(profile);
    return hardware.empty() ? profile.producer : fmt::format("{} \u00b7 {}", profile.producer, hardware);
}

std::string describeUnchecked(const Plan& plan)
{
    constexpr std::size_t kMostNamed = 4;
    std::vector<std::pair<std::string_view, std::vector<std::string>>> kindsByNeed;
    for (const Unchecked& rule : plan.unchecked) {
        auto entry = std::ranges::find(kindsByNeed, rule.needs, [](const auto& each) { return each.first; });
        if (entry == kindsByNeed.end())
            entry = kindsByNeed.insert(entry, {rule.needs, {}});
        entry->second.emplace_back(rule.kind);
    }
    std::vector<std::string> parts;
    parts.reserve(kindsByNeed.size());
    for (const auto& [needs, kinds] : kindsByNeed)
        parts.push_back(
            fmt::format("{} need{} {}", text::someOf(kinds, kMostNamed), kinds.size() == 1 ? "s" : "", needs));
    return parts.empty() ? "" : fmt::format("Not checked: {}.", fmt::join(parts, "; "));
}

std::string titleOf(const ActivityName& activity, const Profile& profile)
{
    return forThisAccelerator(activity.title, profile);
}

std::string describeStepSource(const Profile& profile)
{
    if (profile.steps.empty())
        return {};
    return profile.steps.source.description.empty() ? "the profiler's own markers" : profile.steps.source.description;
}

std::string describe(const StepsOfKind& steps)
{
    return fmt::format("{}: {}, median {}, p99 {}", nameOf(steps.kind), units::counted(steps.count, "step"),
                       units::time(steps.medianMicros), units::time(steps.p99Micros));
}

std::string describePredictionLimits(const Profile& profile)
{
    if (profile.profiledStepMicros)
        return "Savings are predictions, from a replay of the recording.";
    return fmt::format("Savings are predictions, from a replay of the recording. The profiler's own cost{} is inside "
                       "the host's times.",
                       profile.frameOfName.empty() ? "" : ", mostly that of recording Python stacks,");
}

std::string timeIfRecorded(std::optional<double> micros)
{
    return micros ? units::time(*micros) : std::string(kNotRecorded);
}

std::span<const LaneUse> listedLanes(const Summary& summary)
{
    constexpr std::size_t kMostListed = 8;
    return std::span(summary.hostLanes).first(std::min(summary.hostLanes.size(), kMostListed));
}

std::string describeOtherLanes(const Summary& summary)
{
    const std::int64_t others = std::ssize(summary.hostLanes) - std::ssize(listedLanes(summary));
    return others == 0 ? "" : fmt::format("And {} with less work.", units::counted(others, "lane"));
}

std::string describeUtilisation(const Summary& summary)
{
    if (summary.accelerators.empty())
        return {};
    const Utilisation all = sumOf(summary.utilisation);
    if (all.flops > 0 && !all.teraflopsPerSecond())
        return fmt::format("No rate is given, since kernels with known flops take only {} of the kernel time.",
                           units::percent(all.shareOfKernelTimeWithFlops().value_or(0), 0));
    if (!all.teraflopsPerSecond())
        return recordsFigure(*summary.index, Figure::Flops) ? "No kernel in this time has flops."
                                                            : "No flops are known. " + summary.profile().flopsHint;

    std::string words = fmt::format("{} TFLOP/s {}over the wall time", units::rate(*all.teraflopsPerSecond()),
                                    summary.accelerators.size() > 1 ? "for each accelerator " : "");
    if (const std::optional<double> share = all.shareOfPeak())
        words += fmt::format(", which is {} of the peak. Recomputation counts, unlike in a model's MFU.",
                             units::percent(*share));
    else
        words += ". The peak is unknown; -peak_teraflops or File > Device Peaks gives it.";
    if (lacksSomeFlops(summary))
        words = "At least " + words + " The flops of some matmuls, convolutions or attention are unknown.";
    return words + fmt::format(" Kernels with flops take {} of the kernel time.",
                               units::percent(*all.shareOfKernelTimeWithFlops(), 0));
}

std::string describeStake(const Summary& summary, const Finding& finding)
{
    if (finding.bytesAtStake)
        return units::bytes(*finding.bytesAtStake);
    const std::optional<SavingRange> range = wideRangeOf(finding);
    const std::string saving =
        range ? fmt::format("{} to {}", units::time(range->leastMicros), summary.describe(range->mostMicros))
              : "up to " + summary.describe(finding.microsAtStake);
    const bool isFirst = &finding == &*std::ranges::find_if(summary.plan.findings,
                                                            [](const Finding& each) { return !each.bytesAtStake; });
    const std::string after = units::time(finding.stepAfterMicros.value_or(0));
    return isFirst ? fmt::format("saves {}, leaving {}", saving, after)
                   : fmt::format("alone saves {}; with those above, {} is left", saving, after);
}

bool predictsSavings(const Summary& summary)
{
    return std::ranges::any_of(summary.plan.findings, [](const Finding& finding) { return !finding.bytesAtStake; });
}

std::string describe(const CodePlace& place)
{
    return place.libraryFrame.empty() ? place.frame
                                      : fmt::format("{}, which calls {}", place.frame, place.libraryFrame);
}

std::string describePeak(const Summary& summary)
{
    return fmt::format("{} on {}", units::bytes(static_cast<double>(*summary.peakBytes)), summary.fullestPool);
}

std::string describeSteps(const Summary& summary)
{
    if (summary.nestedSteps > 0) {
        return fmt::format("{} of the {} steps lie inside another, so they are not consecutive training steps and "
                           "their mean says little. Choose one step.",
                           summary.nestedSteps, summary.steps.size());
    }
    // A pause of under a twentieth of a step is only the cost of marking the steps.
    constexpr double kNotablePause = 0.05;
    const Profile& profile = summary.profile();
    std::string words =
        fmt::format("Steps {} {}. Each lasts until its last {} ends.",
                    profile.steps.source.kind == StepSource::Kind::Inferred ? "were inferred from" : "go by",
                    describeStepSource(profile), summary.accelerators.empty() ? "op" : "kernel");
    if (summary.microsBetweenSteps > kNotablePause * summary.perStep(summary.wall))
        words += fmt::format(" The {} between two steps belongs to neither.", units::time(summary.microsBetweenSteps));
    return words;
}

std::string describeWallChange(const Summary& summary)
{
    if (!summary.stepChange)
        return "The wall times cannot be compared, since one side has none.";
    const StepChange& step = *summary.stepChange;
    std::string_view subject = step.isOfJob ? "The slowest rank's wall time" : "Wall time";
    if (step.isUnprofiled)
        subject = "The step without the profiler";
    if (step.change.micros == 0)
        return fmt::format("{} is unchanged at {}.", subject, units::time(step.beforeMicros));
    return fmt::format("{} went from {} to {}{}.", subject, units::time(step.beforeMicros),
                       units::time(step.beforeMicros + step.change.micros),
                       step.change.isWithinNoise() ? ", which is " + describeNoise(step.change) : "");
}

std::string describeSavings(const Summary& summary)
{
    if (!summary.predictedSavingMicros || !summary.stepChange)
        return {};
    const double change = summary.stepChange->change.micros;
    return fmt::format("What is gone was predicted to save {}. The measured time is {} {}.",
                       summary.describe(*summary.predictedSavingMicros), units::time(std::abs(change)),
                       change > 0 ? "longer" : "shorter");
}

std::string describeChange(const Summary& summary)
{
    const Change& change = *summary.change;
    if (change.micros == 0)
        return fmt::format("Total op time is unchanged at {}.", units::time(summary.baselineMicros));
    return fmt::format("Total op time went from {} to {} ({}), {}.", units::time(summary.baselineMicros),
                       units::time(summary.baselineMicros + change.micros), describePercent(change),
                       describeNoise(change));
}

std::string describeFiles(const Profile& profile)
{
    constexpr std::size_t kMostNamed = 3;
    std::vector<std::string> files = profile.files;
    std::ranges::replace(files, "-", "standard input");
    return unicode::printable(text::someOf(files, kMostNamed));
}

std::string hostActivity(const Profile& profile, const ExplainedGap& gap)
{
    return gap.hostSlice ? unicode::shortened(profile.name(gap.hostSlice), 120) : "in no recorded op";
}

} // namespace opscope
