#include "load/true_step.h"

#include "load/pass_order.h"
#include "schedule/profiler_cost.h"
#include "schedule/retiming.h"
#include "steps/unprofiled_step.h"

namespace opscope {
namespace {

/// Returns the coverage of the recorded profile by the steps that are steady in `judged`.
Coverage steadyCoverage(const Profile& recorded, const Profile& judged)
{
    Coverage coverage = coverageOf(recorded, Period(recorded, {StepChoice::Kind::Steady}));
    return withoutParts(std::move(coverage), [&](RankId, const RankCoverage::Part& part) {
        return part.step && !judged.steps[judged.steps.find(recorded.steps[part.step].number)].isSteady;
    });
}

Profile correctedOver(const ProfileIndex& recorded, const Coverage& steady, double unprofiledMicros,
                      const Progress& progress)
{
    const Profile& profile = recorded.profile();
    const Scenario scenario = withoutProfilersCost(recorded, steady, unprofiledMicros, progress);
    const Coverage allSteps = coverageOf(profile, Period(profile, {StepChoice::Kind::Mean}));
    Profile corrected = retimed(recorded, Replay(recorded, allSteps, scenario, progress), progress);
    corrected.profiledStepMicros = wallMicrosPerStep(profile, steady);
    completeSteps(corrected, progress);
    return corrected;
}

} // namespace

std::shared_ptr<const Profile> correctedToTrueStep(Profile profile, const Progress& progress)
{
    const std::optional<double> unprofiledMicros = unprofiledStepMicros(profile);
    const bool hasMarkedSteps = !profile.steps.empty() && profile.steps.source.kind == StepSource::Kind::Producer;
    const bool needsCorrection = unprofiledMicros && !profile.profiledStepMicros && hasMarkedSteps;
    // A rank also waits for the profilers of the other ranks, and only their traces say for how long.
    const bool lacksRanks = needsCorrection && missingRankCount(profile) > 0;
    if (lacksRanks) {
        for (Notes* notes : {&profile.notes, &profile.notesBeforeSteps})
            notes->add("the profiler's cost is left in the host's times, since taking it out needs all ranks together");
    }
    auto recorded = std::make_shared<const Profile>(std::move(profile));
    if (!needsCorrection || lacksRanks)
        return recorded;

    const ProfileIndex index(recorded);
    const Coverage steady = steadyCoverage(*recorded, *recorded);
    if (steady.empty())
        return recorded;
    Profile corrected = correctedOver(index, steady, *unprofiledMicros, progress);
    // A first step that the profiler's own warming up has slowed may stand out only now, and must not count in the fit.
    if (corrected.steps.steadyCountPerRank < recorded->steps.steadyCountPerRank) {
        if (const Coverage later = steadyCoverage(*recorded, corrected); !later.empty())
            corrected = correctedOver(index, later, *unprofiledMicros, progress);
    }
    return std::make_shared<const Profile>(std::move(corrected));
}

} // namespace opscope
