#include "diagnosis/findings/findings.h"

#include "diagnosis/findings/inspection.h"

namespace opscope {

// The registry of findings. Each line names the function, in the rule's own file, that applies it. Causes come first,
// and then symptoms, which report only what the causes leave unexplained. Last come the rules about single kernels,
// each of which leaves alone those that an earlier one would change. docs/summary.md lists the thresholds.
// clang-format off
#define OPSCOPE_FOR_EACH_RULE(DO) \
    DO(findSlowSteps)             \
    DO(findStragglingRank)        \
    DO(findInputWaits)            \
    DO(findAllocations)           \
    DO(findCpuOps)                \
    DO(findPythonCode)            \
    DO(findUnfusedBatchNorm)      \
    DO(findChannelsLast)          \
    DO(findExposedCopies)         \
    DO(findBlocking)              \
    DO(findLaunchBoundStretches)  \
    DO(findSmallCollectives)      \
    DO(findExposedCommunication)  \
    DO(findImbalance)             \
    DO(findLowUse)                \
    DO(findSpelledOutAttention)   \
    DO(findLayoutConversions)     \
    DO(findFp32Matmuls)           \
    DO(findUnalignedMatmuls)      \
    DO(findElementwiseChains)     \
    DO(findSmallGrids)
// clang-format on

#define OPSCOPE_DECLARE(rule) std::vector<Finding> rule(const Inspection&);
#define OPSCOPE_LIST(rule) rule,

OPSCOPE_FOR_EACH_RULE(OPSCOPE_DECLARE)

std::vector<Finding> findProblems(const Summary& summary, const Period& period, const Coverage& trusted,
                                  const Progress& progress)
{
    if (trusted.empty())
        return {};
    Inspection inspection(summary, period, trusted, progress);
    std::vector<Finding> findings;
    for (const auto rule : {OPSCOPE_FOR_EACH_RULE(OPSCOPE_LIST)}) {
        for (Finding& finding : rule(inspection)) {
            if (inspection.shareOfStep(finding.microsAtStake) < kLeastSaving)
                continue;
            if (const PieceTest explains = std::exchange(finding.explains, {}))
                inspection.markExplained(explains);
            for (const RunId kernel : std::exchange(finding.claimedKernels, {}))
                inspection.claim(kernel);
            findings.push_back(std::move(finding));
        }
    }
    std::ranges::stable_sort(findings, std::greater(), &Finding::microsAtStake);
    return findings;
}

} // namespace opscope
