#include "query/question.h"

#include "base/text.h"
#include "base/units.h"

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

} // namespace

std::string Question::rankMismatch() const
{
    if (!baseline)
        return {};
    const RanksInSums now(index->profile());
    const RanksInSums before(baseline->profile());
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

StepChoice Question::comparedSteps() const
{
    if (options.step.kind != StepChoice::Kind::Default)
        return options.step;
    const Profile& now = index->profile();
    const Profile& before = baseline ? baseline->profile() : now;
    const auto isInferred = [](const Profile& side) { return side.steps.source.kind == StepSource::Kind::Inferred; };
    const auto marksSteps = [&](const Profile& side) { return !side.steps.empty() && !isInferred(side); };
    const bool wouldGuess = (isInferred(now) || isInferred(before)) && !marksSteps(now) && !marksSteps(before);
    return {wouldGuess && options.baselineStep == StepChoice() ? StepChoice::Kind::All : StepChoice::Kind::Steady};
}

std::string Question::mismatch() const
{
    const bool isPerStep = comparedSteps().isMean();
    if (!baseline || !isPerStep || options.timeRange)
        return {};
    const std::size_t now = index->profile().steps.size();
    const std::size_t before = baseline->profile().steps.size();
    if (std::min(now, before) > 0 || std::max(now, before) < 2)
        return {};
    return fmt::format("the {} marks no steps, so all of it is compared with one mean step of the other; -step all "
                       "compares both whole",
                       now == 0 ? "recording" : "baseline");
}

std::vector<std::string> Question::notes() const
{
    std::vector<std::string> all = index->profile().notes.texts();
    if (baseline) {
        for (const std::string& note : baseline->profile().notes.texts())
            all.push_back("baseline: " + note);
    }
    for (const std::string& note : {mismatch(), rankMismatch()}) {
        if (!note.empty())
            all.push_back(note);
    }
    return all;
}

} // namespace opscope
