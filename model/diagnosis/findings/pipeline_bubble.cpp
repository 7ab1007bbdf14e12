#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/imbalance.h"
#include "ranks/busy_time.h"
#include "ranks/pipeline.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// Returns the time of a step in which the stage that computes most does not, while another stage does. No schedule can
/// gain more than that.
double microsOfBusiestStageLost(const Inspection& inspection)
{
    const Column<RankId, RankActivity> activities = activityOfRanks(inspection.profile);
    const auto computeOf = [&](const RankCoverage& rank) {
        return static_cast<double>(activities[rank.rank].compute.covered(rank.windows().all())) /
               static_cast<double>(rank.stepCount());
    };
    const RankCoverage& busiest = *std::ranges::max_element(inspection.coverage, {}, computeOf);
    Intervals anyComputes;
    for (const RankActivity& activity : activities)
        std::ranges::copy(activity.compute.all(), std::back_inserter(anyComputes));
    const Intervals lost = without(unionOf(std::move(anyComputes)), activities[busiest.rank].compute.all());
    return inspection.profile.micros(busiest.windows().covered(lost)) / static_cast<double>(busiest.stepCount());
}

} // namespace

/// Finds a pipeline whose stages wait for each other. The saving assumes a schedule that keeps the busiest stage at
/// work, or stages with equal work if that gains more.
std::vector<Finding> findPipelineBubble(const Inspection& inspection)
{
    if (inspection.graph.rendezvousCount == 0)
        return {};
    const std::vector<StageBubble> bubbles = bubblesOf(jobOf(*inspection.summary.index), inspection.period);
    if (bubbles.empty())
        return {};
    const StageBubble largest = std::ranges::max(bubbles, {}, &StageBubble::shareOfStep);
    if (largest.shareOfStep < kNotableShare)
        return {};
    Finding finding{
        .kind = "pipeline_bubble",
        .title = "The pipeline's stages wait for each other",
        .evidence = fmt::format("The bubble, in which a stage waits for the others and does not compute, is "
                                "this share of the step: {}.",
                                describeBubbles(inspection.profile, bubbles)),
        .advice = "Split the batch into more micro-batches, or use an interleaved schedule.",
        .microsAtStake = std::min(largest.micros, microsOfBusiestStageLost(inspection)),
        .link = linkToOrder(kRanksView, "bubble_share"),
    };
    if (const std::optional<Finding> imbalance = imbalanceOf(inspection)) {
        finding.evidence += " The stages have unequal work: " + imbalance->evidence;
        if (inspection.savingOf(*imbalance->remedy.scenario) > finding.microsAtStake) {
            finding.advice = "Move layers from the stage that computes most to the others.";
            finding.remedy = imbalance->remedy;
        }
    }
    return {finding};
}

} // namespace opscope
