#include "diagnosis/findings/plan.h"

#include "base/parallel.h"
#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/findings.h"
#include "diagnosis/findings/kernel_to_study.h"
#include "diagnosis/outcome.h"
#include "profile/frames.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// A finding with the part of its saving that no earlier finding brings about, by which the plan is ordered.
struct Weighed {
    Finding finding;
    double ownMicros = 0;
};

/// Says whether earlier findings account for most of the wall time of a cause. One cause is one finding.
bool isExplainedAlready(const PlanSoFar& inspection, const PieceTest& cause)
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
    auto leastMicros = inBackground([&] { return inspection.savingOf(slower); });
    const double mostMicros = inspection.savingOf(faster);
    return {leastMicros.get(), mostMicros};
}

/// Works out what the finding saves. It returns none if that is too little to report.
std::optional<Weighed> weigh(const PlanSoFar& inspection, Finding finding)
{
    if (finding.bytesAtStake)
        return Weighed{std::move(finding)};
    const Remedy& remedy = finding.remedy;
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

/// Stands for a rule's findings. The rule runs once, on whichever thread first waits for them.
using FindingsToCome = std::shared_future<std::vector<Finding>>;

FindingsToCome findingsOf(const Rule& rule, const PlanSoFar& inspection)
{
    return std::async(std::launch::deferred,
                      [&] { return std::visit([&](const auto find) { return find(inspection); }, rule.find); });
}

/// Runs the rules. Adds to `seenKinds` the kind of each cause that matters, even if another finding accounts for it.
std::vector<Finding> findingsInOrder(PlanSoFar& inspection, std::set<std::string>& seenKinds)
{
    std::vector<FindingsToCome> ofRules;
    std::vector<FindingsToCome> ofRulesAlone;
    for (const Rule& rule : rules()) {
        if (!missingForTimes(inspection).empty() && rule.needs != Needs::Memory)
            continue;
        ofRules.push_back(findingsOf(rule, inspection));
        if (std::holds_alternative<Rule::FindAlone>(rule.find))
            ofRulesAlone.push_back(ofRules.back());
    }
    // The other cores work ahead on the rules that cannot see earlier findings.
    const auto workingAhead = inBackground([&] {
        forEachOnAllCores(ofRulesAlone.size(),
                          [&](std::size_t position, std::size_t /*worker*/) { ofRulesAlone[position].wait(); });
    });

    std::vector<Weighed> found;
    for (const FindingsToCome& ofRule : ofRules) {
        for (Finding finding : ofRule.get()) {
            if (const PieceTest& cause = finding.remedy.explains; cause && isExplainedAlready(inspection, cause)) {
                if (inspection.shareOfStep(inspection.wallMicrosOf(cause)) >= finding.remedy.leastShareOfStep)
                    seenKinds.insert(finding.kind);
                continue;
            }
            std::optional<Weighed> weighed = weigh(inspection, std::move(finding));
            if (!weighed)
                continue;
            const Remedy& remedy = weighed->finding.remedy;
            if (remedy.explains)
                inspection.markExplained(remedy.explains);
            for (const SliceId kernel : remedy.claimedKernels)
                inspection.claim(kernel);
            inspection.reportedKinds.insert(weighed->finding.kind);
            seenKinds.insert(weighed->finding.kind);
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
        const Remedy& remedy = finding.remedy;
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

/// Returns the time per step of the kernels that pass `test`, by their name.
std::map<std::string_view, double> microsOfKernels(const Inspection& inspection,
                                                   const std::function<bool(SliceId)>& test)
{
    const Profile& profile = inspection.profile;
    std::map<std::string_view, double> micros;
    inspection.forEachPiece([&](PieceId piece, double perStep) {
        if (const SliceId slice = inspection.ownerOf(piece).slice; slice && !inspection.isOnHost(piece) && test(slice))
            micros[profile.strings[profile.kernelNameOf(slice)]] +=
                perStep * profile.micros(inspection.graph.pieces[piece].time.length());
    });
    return micros;
}

/// Says whether the later run still has the kernels that a finding would change. It may then make no such finding only
/// because other work hides them.
bool keepsKernels(const Inspection& inspection, const Finding& finding, const Plan& plan, const Plan& later)
{
    constexpr double kLeastShareGone = 0.25;
    const std::set<SliceId> claimed(finding.remedy.claimedKernels.begin(), finding.remedy.claimedKernels.end());
    if (claimed.empty())
        return false;
    double claimedMicros = 0;
    double goneMicros = 0;
    for (const auto& [name, micros] :
         microsOfKernels(inspection, [&](SliceId slice) { return claimed.contains(slice); })) {
        const auto now = later.microsOfKernels.find(name);
        const double microsNow = now == later.microsOfKernels.end() ? 0 : now->second;
        claimedMicros += micros;
        goneMicros += std::min(micros, plan.microsOfKernels.at(name) - microsNow);
    }
    return goneMicros < kLeastShareGone * claimedMicros;
}

/// Returns what the findings of `plan` that `later` no longer has are predicted to save together.
std::optional<double> savingOfGone(const Inspection& inspection, const Plan& plan, const Plan& later)
{
    std::vector<Finding> findings = plan.findings;
    std::erase_if(findings, [&](const Finding& finding) {
        return finding.bytesAtStake || stateOf(finding, plan, later) != FindingOutcome::State::Gone;
    });
    if (findings.empty())
        return std::nullopt;
    return inspection.stepMicros -
           withRemainingSteps(inspection, std::move(findings)).back().stepAfterMicros.value_or(0);
}

/// Returns the slices whose time the remedy changes, or null if it names none.
std::shared_ptr<const std::vector<SliceId>> slicesChangedBy(const Inspection& inspection, const Remedy& remedy)
{
    std::vector<SliceId> slices = remedy.claimedKernels;
    for (const PieceId piece : slices.empty() && remedy.scenario ? inspection.graph.pieces.ids() : IdRange<PieceId>()) {
        const Owner& owner = inspection.ownerOf(piece);
        const SliceId slice = owner.frame ? owner.frame : owner.slice;
        if (slice && (remedy.scenario->factors[piece] < 1 || remedy.scenario->unblocked[piece]))
            slices.push_back(slice);
    }
    std::sort(slices.begin(), slices.end());
    slices.erase(std::unique(slices.begin(), slices.end()), slices.end());
    return slices.empty() ? nullptr : std::make_shared<const std::vector<SliceId>>(std::move(slices));
}

/// Returns a sentence on the host's work that keeps the accelerators idle and that no finding explains. It is empty if
/// there is little such work.
std::string describeUnexplained(const PlanSoFar& inspection)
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

Plan makePlan(PlanSoFar& inspection, const Plan* later)
{
    Plan plan;
    std::vector<Finding> findings = findingsInOrder(inspection, plan.kindsWithinOthers);
    // These two depend on what the findings account for, which is now settled.
    const bool hasTimes = missingForTimes(inspection).empty();
    auto unexplained = inBackground([&] { return hasTimes ? describeUnexplained(inspection) : ""; });
    auto kernelToStudy = inBackground([&] { return hasTimes ? findKernelToStudy(inspection) : std::nullopt; });
    plan.findings = withRemainingSteps(inspection, std::move(findings));
    for (Finding& finding : plan.findings) {
        plan.kindsWithinOthers.erase(finding.kind);
        finding.link.frame = frameLabelled(inspection.profile, finding.place.frame);
        if (finding.link.frame)
            finding.place.source = inspection.profile.strings[inspection.profile.frames[finding.link.frame].source];
    }
    if (inspection.summary.baseline || later != nullptr)
        plan.microsOfKernels = microsOfKernels(inspection, [](SliceId) { return true; });
    if (later != nullptr) {
        for (const Finding& finding : plan.findings) {
            if (keepsKernels(inspection, finding, plan, *later))
                plan.kindsWithSameKernels.insert(finding.kind);
        }
        plan.microsSavedByGone = savingOfGone(inspection, plan, *later);
    }
    for (Finding& finding : plan.findings) {
        finding.link.subject = finding.title;
        finding.link.statement = finding.evidence;
        finding.link.slices = slicesChangedBy(inspection, finding.remedy);
        finding.remedy = {};
    }
    plan.unchecked = uncheckedRules(inspection);
    plan.unexplained = unexplained.get();
    plan.kernelToStudy = kernelToStudy.get();
    return plan;
}

} // namespace opscope
