#include "diagnosis/findings/findings.h"

#include "diagnosis/findings/inspection.h"

namespace opscope {

// The list below is the registry of findings. Each line names the function that applies a rule, which is in the rule's
// own file. Causes come first, and then symptoms, which report only what the causes leave unexplained. Then come the
// rules about single kernels, each of which leaves alone the kernels that an earlier rule would change. The rules about
// memory come last. docs/summary.md lists the thresholds.
// clang-format off
#define OPSCOPE_FOR_EACH_RULE(DO)               \
    DO(findSlowSteps, Needs::Times)             \
    DO(findStragglingRank, Needs::Times)        \
    DO(findPipelineBubble, Needs::Times)        \
    DO(findInputWaits, Needs::Times)            \
    DO(findAllocations, Needs::Times)           \
    DO(findCpuOps, Needs::Times)                \
    DO(findPythonCode, Needs::Times)            \
    DO(findUnfusedBatchNorm, Needs::Times)      \
    DO(findChannelsLast, Needs::Times)          \
    DO(findExposedCopies, Needs::Times)         \
    DO(findBlocking, Needs::Times)              \
    DO(findLaunchBursts, Needs::Times)          \
    DO(findSmallCollectives, Needs::Times)      \
    DO(findExposedCommunication, Needs::Times)  \
    DO(findImbalance, Needs::Times)             \
    DO(findLowUse, Needs::Times)                \
    DO(findSpelledOutAttention, Needs::Times)   \
    DO(findLayoutConversions, Needs::Times)     \
    DO(findFp32Matmuls, Needs::Times)           \
    DO(findUnalignedMatmuls, Needs::Times)      \
    DO(findElementwiseChains, Needs::Times)     \
    DO(findSmallGrids, Needs::Times)            \
    DO(findOutOfMemory, Needs::Nothing)         \
    DO(findMemoryGrowth, Needs::Nothing)        \
    DO(findMemorySpike, Needs::Nothing)         \
    DO(findUnusedReserve, Needs::Nothing)
// clang-format on

#define OPSCOPE_DECLARE(rule, needs) std::vector<Finding> rule(const Inspection&);
#define OPSCOPE_LIST(rule, needs) Rule{rule, needs},

OPSCOPE_FOR_EACH_RULE(OPSCOPE_DECLARE)

namespace {

/// A rule that needs times is left out where no wall time was recorded well enough to judge.
enum class Needs : std::uint8_t { Nothing, Times };

struct Rule {
    std::vector<Finding> (*find)(const Inspection&);
    Needs needs;
};

/// Says whether earlier findings account for most of the wall time of a cause. One cause is one finding.
bool isExplainedAlready(const Inspection& inspection, const PieceTest& cause)
{
    const PieceTest isExplainedPart = [&](PieceId piece) { return inspection.isExplained(piece) && cause(piece); };
    const double explainedMicros = inspection.wallMicrosOf(isExplainedPart);
    return explainedMicros > 0 && explainedMicros > inspection.wallMicrosOf(cause) / 2;
}

} // namespace

std::vector<Finding> findProblems(const Summary& summary, const Period& period, const Coverage& trusted,
                                  const Progress& progress)
{
    Inspection inspection(summary, period, trusted, progress);
    std::vector<Finding> findings;
    for (const Rule& rule : {OPSCOPE_FOR_EACH_RULE(OPSCOPE_LIST)}) {
        if (rule.needs == Needs::Times && trusted.empty())
            continue;
        for (Finding& finding : rule.find(inspection)) {
            if (!finding.bytesAtStake && inspection.shareOfStep(finding.microsAtStake) < kLeastSaving)
                continue;
            const PieceTest explains = std::exchange(finding.explains, {});
            if (explains && isExplainedAlready(inspection, explains))
                continue;
            if (explains)
                inspection.markExplained(explains);
            for (const SliceId kernel : std::exchange(finding.claimedKernels, {}))
                inspection.claim(kernel);
            inspection.reportedKinds.insert(finding.kind);
            findings.push_back(std::move(finding));
        }
    }
    std::ranges::stable_sort(findings, std::greater(),
                             [](const Finding& finding) { return std::pair(finding.isFatal, finding.microsAtStake); });
    return findings;
}

} // namespace opscope
