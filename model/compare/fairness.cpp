#include "compare/fairness.h"

#include "base/units.h"
#include "compare/comparison.h"
#include "query/figures/op_figures.h"
#include "steps/coverage.h"

#include <fmt/format.h>

#include <set>

namespace opscope {
namespace {

/// Describes the ranks whose work is in a recording's totals.
struct RanksInSums {
    explicit RanksInSums(const Profile& profile)
    {
        for (const RankId id : profile.ranks.ids()) {
            const Rank& rank = profile.ranks[id];
            if (rank.recorded.length() == 0)
                continue;
            ++count;
            if (profile.steps.of(id).size() < profile.steps.countPerRank &&
                profile.steps.source.kind != StepSource::Kind::Inferred)
                ++incompleteCount;
            // Only names such as `rank3` can be compared. Others come from hosts and files, which differ from one
            // training run to the next.
            const std::string_view name = profile.strings[rank.name];
            if (numberOfRank(name))
                numbered.insert(name);
        }
    }

    std::int64_t count = 0;
    std::int64_t incompleteCount = 0;
    std::set<std::string_view> numbered;
};

/// Holds what each type of op does in the steady step, or in all of a recording without steps.
struct SteadyWork {
    struct OfType {
        double runs = 0;
        double micros = 0;
    };
    std::map<std::string_view, OfType> types;
};

const SteadyWork& steadyWorkOf(const ProfileIndex& index)
{
    return index.cached<SteadyWork>([&] {
        const Profile& profile = index.profile();
        const Period period(profile, {StepChoice::Kind::Steady});
        const std::shared_ptr<const FigureTable<OpId>> figures = opFiguresOf(index, period, {});
        const Scale scale = period.scale();
        SteadyWork work;
        for (const OpId op : profile.ops.ids()) {
            const Figures own = (*figures)[op];
            if (own[Figure::Runs] == 0)
                continue;
            SteadyWork::OfType& type = work.types[profile.strings[profile.ops[op].type]];
            type.runs += scale(own, Figure::Runs);
            type.micros += scale(own, Figure::Time);
        }
        return work;
    });
}

/// Says whether most types of op that both sides have, by number and by time, run equally often on both.
bool runEquallyOften(const SteadyWork& now, const SteadyWork& before)
{
    constexpr double kTolerance = 0.02;
    std::int64_t majorityInTypes = 0;
    double majorityInMicros = 0;
    for (const auto& [name, type] : before.types) {
        const auto other = now.types.find(name);
        if (other == now.types.end())
            continue;
        const int vote = std::abs(other->second.runs / type.runs - 1) <= kTolerance ? 1 : -1;
        majorityInTypes += vote;
        majorityInMicros += vote * type.micros;
    }
    return majorityInTypes > 0 && majorityInMicros >= 0;
}

bool hasStatedSteps(const Profile& profile)
{
    return !profile.steps.empty() && profile.steps.source.kind != StepSource::Kind::Inferred;
}

bool lacksKernels(const Profile& profile, const Options& options)
{
    const auto countParts = [](const Coverage& coverage) {
        std::size_t count = 0;
        for (const RankCoverage& rank : coverage)
            count += rank.parts.size();
        return count;
    };
    const Coverage coverage = coverageOf(profile, Period(profile, options.step, options.timeRange));
    return profile.lacksAcceleratorStreams || countParts(withoutUnrecorded(profile, coverage)) < countParts(coverage);
}

} // namespace

std::string rankMismatchOf(const Question& question)
{
    if (!question.baseline)
        return {};
    const RanksInSums now(question.index->profile());
    const RanksInSums before(question.baseline->profile());
    if (std::max(now.count, before.count) < 2)
        return {};
    if (now.count != before.count) {
        return fmt::format("the recording has {} and the baseline {}, so their totals cannot be compared",
                           units::counted(now.count, "rank"), before.count);
    }
    if (now.numbered.size() == before.numbered.size() && now.numbered != before.numbered)
        return "the recording and the baseline are of different ranks, so their totals cannot be compared";
    if (now.incompleteCount != before.incompleteCount)
        return "on one side a rank lacks steps that the other ranks have, so the totals cannot be compared";
    return {};
}

std::string iterationMismatchOf(const Question& question)
{
    const Profile& now = question.index->profile();
    const Profile& before = question.baselineIndex()->profile();
    if (!question.baseline || question.options.timeRange || now.slices.size() == 0 || before.slices.size() == 0)
        return {};
    const StepChoice nowSteps = question.comparedSteps();
    const bool areBothStated = hasStatedSteps(now) && hasStatedSteps(before);
    if (nowSteps.kind == StepChoice::Kind::All && areBothStated && question.options.baselineStep == StepChoice() &&
        now.steps.countPerRank != before.steps.countPerRank) {
        return fmt::format("the sum of {} is set against the sum of {}; leave out -step to compare the steady steps",
                           units::counted(static_cast<std::int64_t>(now.steps.countPerRank), "step"),
                           before.steps.countPerRank);
    }
    const bool wereFoundAlike =
        !now.steps.empty() && !before.steps.empty() && now.steps.source.description == before.steps.source.description;
    if (!nowSteps.isMean() || areBothStated || wereFoundAlike ||
        runEquallyOften(steadyWorkOf(*question.index), steadyWorkOf(*question.baseline)))
        return {};

    std::string_view cause = "the steps of the two sides were found in different ways";
    if (now.steps.empty())
        cause = before.steps.empty() ? "neither side has steps" : "the recording has no steps";
    else if (before.steps.empty())
        cause = "the baseline has no steps";
    return fmt::format("{} and their ops do not run equally often, so they may cover different numbers of iterations; "
                       "-step_marker names the step, and -step all compares both whole",
                       cause);
}

std::string lostEventsOf(const Question& question)
{
    if (question.index->profile().notes.hasLoss())
        return "the recording is cut short or damaged";
    return question.baselineIndex()->profile().notes.hasLoss() ? "the baseline is cut short or damaged" : "";
}

std::string lostKernelsOf(const Question& question)
{
    const Profile& now = question.index->profile();
    const Profile& before = question.baselineIndex()->profile();
    const bool hasKernelsNow = now.slices.any(SliceKind::Accelerator);
    const bool hadKernels = before.slices.any(SliceKind::Accelerator);
    // Two recordings of the host alone are alike in what they lack.
    if (!hasKernelsNow && !hadKernels)
        return {};
    Options options = question.options;
    options.step = question.comparedSteps();
    if (!hasKernelsNow || lacksKernels(now, options))
        return "the recording lacks some or all of its kernels";
    return !hadKernels || lacksKernels(before, baselineOptions(options))
               ? "the baseline lacks some or all of its kernels"
               : "";
}

} // namespace opscope
