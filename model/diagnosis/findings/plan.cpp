#include "diagnosis/findings/plan.h"

#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/findings.h"
#include "diagnosis/findings/kernel_to_study.h"

#include <fmt/format.h>

#include <future>

namespace opscope {
namespace {

/// A finding with the part of its saving that no earlier finding brings about, by which the plan is ordered.
struct Weighed {
    Finding finding;
    double ownMicros = 0;
};

/// Says whether earlier findings account for most of the wall time of a cause. One cause is one finding.
bool isExplainedAlready(const Inspection& inspection, const PieceTest& cause)
{
    const PieceTest isExplainedPart = [&](PieceId piece) { return inspection.isExplained(piece) && cause(piece); };
    const double explainedMicros = inspection.wallMicrosOf(isExplainedPart);
    return explainedMicros > 0 && explainedMicros > inspection.wallMicrosOf(cause) / 2;
}

/// Returns the savings if each changed kernel gains a third less than was guessed, and if it takes half of the time
/// that was guessed.
SavingRange rangeOf(const Inspection& inspection, const Scenario& guessed)
{
    Scenario slower = guessed;
    Scenario faster = guessed;
    for (const PieceId piece : inspection.graph.pieces.ids()) {
        if (const float factor = guessed.factors[piece]; factor < 1) {
            slower.factors[piece] = factor + (1 - factor) / 3;
            faster.factors[piece] = factor / 2;
        }
    }
    auto leastMicros = std::async([&] { return inspection.savingOf(slower); });
    const double mostMicros = inspection.savingOf(faster);
    return {leastMicros.get(), mostMicros};
}

/// Works out what the finding saves. It returns none if that is too little to report.
std::optional<Weighed> weigh(const Inspection& inspection, Finding finding)
{
    if (finding.bytesAtStake)
        return Weighed{std::move(finding)};
    const Remedy& remedy = finding.remedy;
    if (remedy.explains && isExplainedAlready(inspection, remedy.explains))
        return std::nullopt;
    if (remedy.scenario)
        finding.microsAtStake = inspection.savingOf(*remedy.scenario);
    double ownMicros = finding.microsAtStake = std::min(finding.microsAtStake, inspection.stepMicros);
    const auto isEnough = [&](double micros) { return inspection.shareOfStep(micros) >= remedy.leastShareOfStep; };
    if (remedy.mayBeSymptom && isEnough(ownMicros))
        ownMicros = std::min(ownMicros, inspection.savingOnceExplained(*remedy.scenario, ownMicros));
    if (!isEnough(ownMicros))
        return std::nullopt;

    // No finding may rest on the profiler's own cost alone.
    const double profilerMicros = inspection.mostProfilerMicros();
    if (remedy.explains && remedy.scenario && profilerMicros > 0 &&
        inspection.shareOfStep(finding.microsAtStake - profilerMicros) < kLeastSaving &&
        inspection.shareOfStep(inspection.savingOf(inspection.withoutProfiler(*remedy.scenario)) - profilerMicros) <
            kLeastSaving)
        return std::nullopt;
    if (remedy.guessesKernels)
        finding.range = rangeOf(inspection, *remedy.scenario);
    return Weighed{std::move(finding), ownMicros};
}

std::vector<Finding> findingsInOrder(Inspection& inspection)
{
    std::vector<Weighed> found;
    for (const Rule& rule : rules()) {
        if (!missingForTimes(inspection).empty() && rule.needs != Needs::Memory)
            continue;
        for (Finding& finding : rule.find(inspection)) {
            std::optional<Weighed> weighed = weigh(inspection, std::move(finding));
            if (!weighed)
                continue;
            const Remedy& remedy = weighed->finding.remedy;
            if (remedy.explains)
                inspection.markExplained(remedy.explains);
            for (const SliceId kernel : remedy.claimedKernels)
                inspection.claim(kernel);
            inspection.reportedKinds.insert(weighed->finding.kind);
            found.push_back(std::move(*weighed));
        }
    }
    std::ranges::stable_sort(found, std::greater(),
                             [](const Weighed& each) { return std::pair(each.finding.isFatal, each.ownMicros); });
    std::vector<Finding> findings;
    findings.reserve(found.size());
    for (Weighed& each : found)
        findings.push_back(std::move(each.finding));
    return findings;
}

/// Gives each finding the step that remains after it and those before, by a replay with all their remedies. A finding
/// that claims no work of its own and then gains little is another view of an earlier one's cause, and is left out.
std::vector<Finding> withRemainingSteps(const Inspection& inspection, std::vector<Finding> findings)
{
    constexpr double kLeastShareKept = 0.25;
    std::vector<Finding> kept;
    Scenario together = inspection.unchanged();
    double stepMicros = inspection.stepMicros;
    // A saving that has no scenario is taken to shorten what remains by the same share as it does the whole step.
    double shareLeftByOthers = 1;
    for (Finding& finding : findings) {
        const Remedy remedy = std::exchange(finding.remedy, {});
        if (!finding.bytesAtStake) {
            const double shareLeft = 1 - inspection.shareOfStep(finding.microsAtStake);
            double afterMicros = stepMicros * shareLeft;
            if (remedy.scenario) {
                Scenario withThis = together;
                withThis.add(*remedy.scenario);
                if (stepMicros < inspection.stepMicros)
                    afterMicros = (inspection.stepMicros - inspection.savingOf(withThis)) * shareLeftByOthers;
                const bool hasOwnCause = !remedy.mayBeSymptom && (remedy.explains || !remedy.claimedKernels.empty());
                if (!hasOwnCause && stepMicros - afterMicros < kLeastShareKept * finding.microsAtStake &&
                    inspection.shareOfStep(stepMicros - afterMicros) < kLeastSaving)
                    continue;
                together = std::move(withThis);
            } else {
                shareLeftByOthers *= shareLeft;
            }
            finding.stepAfterMicros = stepMicros = std::clamp(afterMicros, 0.0, stepMicros);
        }
        kept.push_back(std::move(finding));
    }
    return kept;
}

/// Returns a sentence on the host's work that keeps the accelerators idle and that no finding explains. It is empty if
/// there is little such work.
std::string describeUnexplained(const Inspection& inspection)
{
    constexpr double kLeastShare = 0.2;
    const auto isMostlyIdle = [](const AcceleratorUse& use) { return 2 * use.idle > use.wall(); };
    if (std::ranges::none_of(inspection.accelerators, isMostlyIdle))
        return {};
    const PieceTest isOtherHostWork = [&](PieceId piece) {
        return inspection.isOnHost(piece) && !inspection.isExplained(piece);
    };
    const double micros = inspection.wallMicrosOf(isOtherHostWork);
    if (inspection.shareOfStep(micros) < kLeastShare)
        return {};
    // What the accelerator would hide once the findings are put right needs no explanation.
    const Scenario without = inspection.scaled(inspection.unchanged(), isOtherHostWork, 0);
    if (inspection.shareOfStep(inspection.savingOnceExplained(without, micros)) < kLeastShare)
        return {};
    const CodePlace place = placeOf(inspection, isOtherHostWork);
    return fmt::format("The accelerator is idle most of the time, and no rule explains {} on the host{}.",
                       inspection.describeWallTime(micros), place.frame.empty() ? "" : ", mostly in " + place.frame);
}

} // namespace

Plan makePlan(Inspection& inspection)
{
    Plan plan{withRemainingSteps(inspection, findingsInOrder(inspection))};
    plan.unchecked = uncheckedRules(inspection);
    if (missingForTimes(inspection).empty()) {
        plan.unexplained = describeUnexplained(inspection);
        plan.kernelToStudy = findKernelToStudy(inspection);
    }
    return plan;
}

} // namespace opscope
