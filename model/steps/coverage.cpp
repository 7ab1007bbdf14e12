#include "steps/coverage.h"

#include <map>

namespace opscope {
namespace {

using Part = RankCoverage::Part;

std::vector<Part> partsOutsideSteps(const Rank& rank, std::span<const RankStep> steps)
{
    Intervals windows;
    for (const RankStep& step : steps)
        windows.push_back(step.window);
    std::vector<Part> parts;
    for (const Interval& time : without({rank.afterBacklog()}, unionOf(std::move(windows))))
        parts.push_back({.time = time});
    return parts;
}

std::vector<Part> partsOf(const Profile& profile, RankId id, const Period& period)
{
    const Rank& rank = profile.ranks[id];
    const std::span<const RankStep> steps = profile.steps.of(id);
    std::vector<Part> parts;
    if (period.choice().kind == StepChoice::Kind::Stepless) {
        parts = partsOutsideSteps(rank, steps);
    } else if (profile.steps.empty() || (period.range() && !period.step())) {
        parts.push_back({.time = rank.afterBacklog()});
    } else {
        for (const RankStep& step : steps) {
            if (period.holds(step.step))
                parts.push_back({step.step, step.window});
        }
    }

    if (const std::optional<Interval> range = period.range()) {
        for (Part& part : parts)
            part = {.time = overlapOf(part.time, *range)};
    }
    // A step that lies wholly in the backlog has no wall time, and must not lower the mean.
    std::erase_if(parts, [](const Part& part) { return part.time.length() <= 0; });
    return parts;
}

Coverage withSharedSteps(const Coverage& coverage)
{
    std::map<StepId, std::size_t> rankCounts;
    for (const RankCoverage& rank : coverage) {
        for (const Part& part : rank.parts)
            ++rankCounts[part.step];
    }
    return withoutParts(coverage, [&](RankId, const Part& part) { return rankCounts[part.step] < coverage.size(); });
}

Coverage withSharedTime(Coverage coverage)
{
    Interval shared{0, std::numeric_limits<Ticks>::max()};
    for (const RankCoverage& rank : coverage)
        shared = overlapOf(shared, {rank.parts.front().time.start, rank.parts.back().time.end});
    for (RankCoverage& rank : coverage) {
        for (Part& part : rank.parts)
            part.time = overlapOf(part.time, shared);
    }
    return withoutParts(std::move(coverage), [](RankId, const Part& part) { return part.time.length() == 0; });
}

} // namespace

IntervalSet RankCoverage::windows() const
{
    Intervals times;
    for (const Part& part : parts)
        times.push_back(part.time);
    times = unionOf(std::move(times));
    Intervals left = without(times, setApart);
    return IntervalSet(std::move(left.empty() ? times : left));
}

Coverage coverageOf(const Profile& profile, const Period& period)
{
    Coverage coverage;
    for (const RankId rank : profile.ranks.ids()) {
        if (std::vector<Part> parts = partsOf(profile, rank, period); !parts.empty())
            coverage.push_back(
                {rank, std::move(parts), period.isSteady() ? setApartTimeOf(profile.ranks[rank]) : Intervals()});
    }
    return coverage;
}

const RankCoverage* coverageOfRank(const Coverage& coverage, RankId rank)
{
    const auto found =
        std::ranges::partition_point(coverage, [&](const RankCoverage& each) { return each.rank < rank; });
    return found != coverage.end() && found->rank == rank ? &*found : nullptr;
}

Coverage withoutParts(Coverage coverage, const std::function<bool(RankId, const Part&)>& isUnwanted)
{
    for (RankCoverage& rank : coverage)
        std::erase_if(rank.parts, [&](const Part& part) { return isUnwanted(rank.rank, part); });
    std::erase_if(coverage, [](const RankCoverage& rank) { return rank.parts.empty(); });
    return coverage;
}

Coverage sharedByAllRanks(Coverage coverage)
{
    if (coverage.size() < 2)
        return coverage;
    Coverage shared = coverage.front().parts.front().step ? withSharedSteps(coverage) : withSharedTime(coverage);
    return shared.empty() ? coverage : shared;
}

Coverage withoutUnrecorded(const Profile& profile, Coverage coverage)
{
    constexpr Ticks kTolerableFraction = 10;
    std::map<RankId, IntervalSet> unrecorded;
    return withoutParts(std::move(coverage), [&](RankId rank, const Part& part) {
        const IntervalSet& unknown = unrecorded.try_emplace(rank, profile.ranks[rank].unrecorded).first->second;
        return unknown.covered(part.time) > part.time.length() / kTolerableFraction;
    });
}

double wallMicrosPerStep(const Profile& profile, const Coverage& coverage)
{
    double sum = 0;
    for (const RankCoverage& rank : coverage)
        sum += profile.micros(rank.windows().length()) / static_cast<double>(rank.stepCount());
    return coverage.empty() ? 0 : sum / static_cast<double>(coverage.size());
}

} // namespace opscope
