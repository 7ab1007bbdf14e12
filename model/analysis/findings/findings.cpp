#include "analysis/findings/findings.h"

#include "analysis/findings/inspection.h"

#include <algorithm>

namespace opscope {

// The registry of findings. Each line names the function, in the rule's own file, that applies it. Causes come first,
// and then symptoms, which report only what the causes leave unexplained. docs/summary.md lists the thresholds.
// clang-format off
#define OPSCOPE_FOR_EACH_RULE(DO) \
    DO(findCpuOps)                \
    DO(findInputWaits)            \
    DO(findUnfusedBatchNorm)      \
    DO(findChannelsLast)          \
    DO(findTinyKernels)           \
    DO(findBlocking)              \
    DO(findExposedCopies)         \
    DO(findExposedCommunication)  \
    DO(findImbalance)             \
    DO(findLowUse)
// clang-format on

#define OPSCOPE_DECLARE(rule) std::vector<Finding> rule(const Inspection&);
#define OPSCOPE_LIST(rule) rule,

OPSCOPE_FOR_EACH_RULE(OPSCOPE_DECLARE)

std::vector<Finding> findProblems(const Summary& summary, const Period& period, const Coverage& trusted)
{
    constexpr double kLeastShare = 0.03;
    if (trusted.empty())
        return {};
    Inspection inspection(summary, period, trusted);
    for (const auto rule : {OPSCOPE_FOR_EACH_RULE(OPSCOPE_LIST)}) {
        for (Finding& finding : rule(inspection))
            inspection.foundSoFar.push_back(std::move(finding));
    }

    std::vector<Finding> findings = std::move(inspection.foundSoFar);
    std::erase_if(findings, [&](const Finding& finding) {
        return finding.microsAtStake < kLeastShare * summary.perStep(summary.wall);
    });
    std::ranges::stable_sort(findings, std::greater(), &Finding::microsAtStake);
    // Op time adds up over threads, but no fix saves more than the step.
    for (Finding& finding : findings)
        finding.microsAtStake = std::min(finding.microsAtStake, summary.perStep(summary.wall));
    return findings;
}

} // namespace opscope
