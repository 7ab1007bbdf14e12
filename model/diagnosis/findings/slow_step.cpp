#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/spans.h"
#include "profile/frames.h"
#include "query/figures/wall_figures.h"

#include "diagnosis/findings/plan_so_far.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace opscope {
namespace {

struct KnownCause {
    const char* pattern;
    const char* name;
    const char* advice;
};

constexpr auto kKnownCauses = std::to_array<KnownCause>({
    {R"(built-in function collect|\bgc\b|Python GC|garbage)", "garbage collection",
     "Call gc.freeze() after the warm-up, or turn the collector off and run it at the same step on all ranks."},
    {R"((?i)compile|dynamo|inductor|autotun|tracing_compilation)", "a recompilation",
     "Keep shapes fixed or mark them dynamic. TORCH_LOGS=recompiles or JAX_LOG_COMPILES=1 says what changed."},
    {R"((?i)serialization\.py|save|write_record|state_dict)", "a checkpoint",
     "Save less often, or from a copy on another thread, as torch.distributed.checkpoint.async_save does."},
});

/// Splits the wall time of one step, or the mean of several, by stack and by op type. Times are in microseconds, and a
/// stack's time includes its callees.
struct Breakdown {
    Breakdown(const PlanSoFar& inspection, const Coverage& coverage) : byStack(inspection.calls.stacks.size())
    {
        const Profile& profile = inspection.profile;
        const CriticalPath& path = criticalPathOf(*inspection.summary.index, inspection.progress);
        for (const RankCoverage& rank : coverage) {
            const auto stepCount = static_cast<double>(rank.stepCount() * std::ssize(coverage));
            forEachSegmentIn(path, rank.rank, rank.windows(), [&](const PathSegment& segment, Ticks ticks) {
                const double micros = profile.micros(ticks) / stepCount;
                if (const StackId stack = stackOf(inspection, segment.owner))
                    byStack[stack] += micros;
                if (segment.owner.activity == Activity::Input ||
                    (segment.piece && inspection.isExplained(segment.piece)))
                    ofOtherRules += micros;
                if (segment.owner.slice)
                    byType[profile.ops[profile.slices.op[segment.owner.slice]].type] += micros;
            });
        }
        byStack = inspection.calls.withCallees(std::move(byStack));
    }

    double ofType(StringId type) const { return byType.contains(type) ? byType.at(type) : 0; }

    Column<StackId, double> byStack;
    std::map<StringId, double> byType;
    /// Holds the time of input and of what earlier findings explain, which have findings of their own.
    double ofOtherRules = 0;
};

/// A culprit is the function or op type in which a slow step spent time that the other steps did not.
struct Culprit {
    std::string name;
    /// Holds the names of the culprit and of its main callees, which `kKnownCauses` are matched against.
    std::string callees;
    StackId stack;
    double micros = 0;
    double usualMicros = 0;
    PieceTest isInside;
};

/// Returns the outermost function that holds most of the excess time and is rare in other steps, or else the innermost
/// function that holds most of it. It is none if no function does.
std::optional<Culprit> culpritFunction(const PlanSoFar& inspection, const Breakdown& slow, const Breakdown& usual,
                                       double excessMicros, double usualMicros)
{
    constexpr double kRare = 0.1;
    const Profile& profile = inspection.profile;
    const CallTree& calls = inspection.calls;
    Column<StackId, double> excess = slow.byStack;
    for (const StackId stack : excess.ids())
        excess[stack] -= usual.byStack[stack];
    std::vector<StackId> chain = chainHoldingMost(calls, excess, excessMicros);
    // A line that holds most of the excess says more than its function does.
    for (std::size_t at = chain.size(); at > 1; --at) {
        if (profile.frames[calls.stacks[chain[at - 1]].frame].isLine)
            chain.erase(chain.begin() + static_cast<std::ptrdiff_t>(--at - 1));
    }
    if (chain.empty())
        return std::nullopt;

    const auto isRare = [&](StackId stack) { return usual.byStack[stack] < kRare * slow.byStack[stack]; };
    // A very long pause makes even the step's own function look rare, so it must also be a small part of a usual step.
    const auto isNew = [&](StackId stack) { return isRare(stack) && usual.byStack[stack] < kRare * usualMicros; };
    const auto found = std::find_if(chain.begin(), chain.end() - 1, isNew);
    const StackId top = *found;
    Culprit culprit{.name = frameLabel(profile, calls.stacks[top].frame),
                    .stack = top,
                    .micros = slow.byStack[top],
                    .usualMicros = usual.byStack[top]};
    for (const StackId stack : std::span(found, chain.end()))
        culprit.callees += frameLabel(profile, calls.stacks[stack].frame) + '\n';

    Column<StackId, bool> isBelow;
    for (const StackId stack : calls.stacks.ids())
        isBelow.push_back(stack == top || (calls.stacks[stack].parent && isBelow[calls.stacks[stack].parent]));
    culprit.isInside = [&inspection, isBelow](PieceId piece) {
        const StackId stack = stackOf(inspection, inspection.ownerOf(piece));
        return stack && isBelow[stack];
    };
    return culprit;
}

std::optional<Culprit> culpritOp(const PlanSoFar& inspection, const Breakdown& slow, const Breakdown& usual,
                                 double excessMicros)
{
    for (const auto& [type, micros] : slow.byType) {
        if (micros - usual.ofType(type) <= excessMicros / 2)
            continue;
        const std::string name(inspection.profile.strings[type]);
        const PieceTest isOfType = [&inspection, wanted = type](PieceId piece) {
            return inspection.opOf(piece) != nullptr && inspection.opOf(piece)->type == wanted;
        };
        return Culprit{name, name, {}, micros, usual.ofType(type), isOfType};
    }
    return std::nullopt;
}

Link linkToSteps(const Profile& profile, StepId slow, StepId usual)
{
    return linkToOrder(profile.frames.empty() ? kOpView : kCodeView, kWallChangeKey)
        .with([now = choiceOf(profile, slow), before = choiceOf(profile, usual)](Options& options) {
            options.step = now;
            options.baselineStep = before;
        });
}

/// Returns the remedy that makes the pieces of one step that pass `test` `factor` times as long.
Remedy shorteningIn(const PlanSoFar& inspection, StepId step, const PieceTest& test, double factor)
{
    const PieceTest isInStep = [&inspection, step, test](PieceId id) {
        const Piece& piece = inspection.graph.pieces[id];
        const RankStep* its = inspection.profile.steps.of(inspection.graph.resourceOf(id).rank, step);
        return its != nullptr && overlapOf(piece.time, its->window).length() > piece.time.length() / 2 && test(id);
    };
    Remedy remedy = remedyOf(inspection.scaled(inspection.unchanged(), isInStep, static_cast<float>(factor)));
    remedy.explains = isInStep;
    return remedy;
}

/// Returns the finding for a slow step, or none if another rule accounts for most of its excess.
std::optional<Finding> findingFor(const PlanSoFar& inspection, const StepTime& step, const Coverage& ofStep,
                                  const Coverage& ofUsualSteps)
{
    const Profile& profile = inspection.profile;
    const double usualMicros = wallMicrosPerStep(profile, ofUsualSteps);
    const double slowMicros = wallMicrosPerStep(profile, ofStep);
    const double excessMicros = slowMicros - usualMicros;
    const Breakdown slow(inspection, ofStep);
    const Breakdown usual(inspection, ofUsualSteps);
    if (slow.ofOtherRules - usual.ofOtherRules > excessMicros / 2)
        return std::nullopt;
    std::optional<Culprit> culprit = culpritFunction(inspection, slow, usual, excessMicros, usualMicros);
    if (!culprit)
        culprit = culpritOp(inspection, slow, usual, excessMicros);

    Finding finding{
        .kind = "slow_step",
        .title = fmt::format("Step {} is slow", step.number),
        .evidence =
            fmt::format("It takes {} where the others take {}.", units::time(slowMicros), units::time(usualMicros)),
        .advice = step.isSteady ? "Compare it with another step to see what it does that they do not."
                                : "It is part of the start-up, which -step steady leaves out.",
        .link = linkToSteps(profile, step.id, ofUsualSteps.front().parts.back().step),
    };
    if (!culprit) {
        // The last step may hold the stopping of the profiler, and nothing shows that it does not.
        if (step.id.index + 1 == profile.steps.size())
            return std::nullopt;
        finding.remedy = shorteningIn(
            inspection, step.id, [](PieceId) { return true; }, usualMicros / slowMicros);
        finding.remedy.explains = {};
        return finding;
    }

    finding.evidence += fmt::format(" Of that, {} is in {}, which otherwise takes {}.", units::time(culprit->micros),
                                    culprit->name, units::time(culprit->usualMicros));
    finding.place = {frameLabel(profile, ownFunctionOf(inspection, culprit->stack))};
    finding.remedy = shorteningIn(inspection, step.id, culprit->isInside, culprit->usualMicros / culprit->micros);
    for (const KnownCause& cause : kKnownCauses) {
        if (RE2::PartialMatch(culprit->callees, cause.pattern)) {
            finding.title += fmt::format(" because of {}", cause.name);
            finding.advice = cause.advice;
            break;
        }
    }
    return finding;
}

} // namespace

/// Finds the steps that take much longer than the others of their kind. A slow step's saving is spread over all steps,
/// so that it ranks fairly among the savings that every step has.
std::vector<Finding> findSlowSteps(const PlanSoFar& inspection)
{
    constexpr std::size_t kMostFindings = 3;
    using Part = RankCoverage::Part;
    // Of only two steps, either may be the usual one.
    if (inspection.coverage.front().stepCount() <= 2)
        return {};
    std::vector<StepTime> slowSteps = inspection.summary.steps;
    std::erase_if(slowSteps, [&](const StepTime& step) { return !step.isSlow || !inspection.period.holds(step.id); });
    Column<StepId, bool> isSlow(inspection.profile.steps.size());
    for (const StepTime& step : slowSteps)
        isSlow[step.id] = true;
    // With gradient accumulation, the optimizer runs in only some steps by design.
    std::set<StepId> stepsWithOptimizer;
    for (const SliceId call : slowSteps.empty() ? std::vector<SliceId>() : optimizerSteps(inspection.profile))
        stepsWithOptimizer.insert(inspection.profile.slices.step[call]);
    if (2 * stepsWithOptimizer.size() <= inspection.profile.steps.size())
        std::erase_if(slowSteps, [&](const StepTime& step) { return stepsWithOptimizer.contains(step.id); });
    std::ranges::stable_sort(slowSteps, std::greater(), &StepTime::wallMicros);
    slowSteps.resize(std::min(slowSteps.size(), kMostFindings));

    std::vector<Finding> findings;
    for (const StepTime& step : slowSteps) {
        const Coverage ofStep =
            withoutParts(inspection.coverage, [&](RankId, const Part& part) { return part.step != step.id; });
        const Coverage ofItsKind = withoutParts(inspection.coverage, [&](RankId, const Part& part) {
            return isSlow[part.step] || inspection.profile.steps[part.step].kind != step.kind;
        });
        if (ofStep.empty() || ofItsKind.empty())
            continue;
        if (std::optional<Finding> finding = findingFor(inspection, step, ofStep, ofItsKind))
            findings.push_back(std::move(*finding));
    }
    return findings;
}

} // namespace opscope
