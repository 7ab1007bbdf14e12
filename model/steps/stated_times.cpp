#include "steps/stated_times.h"

#include "profile/intervals.h"

namespace opscope {
namespace {

void applyToRank(Profile& profile, const StatedRank& stated)
{
    Rank& rank = profile.ranks[stated.rank];
    const auto converted = [&](Ticks time) {
        const Wide picos = stated.clock.originPicos + Wide{time} * units::picosPerTick(stated.clock.ticksPerMicro);
        const Wide ticks = picos / profile.picosPerTick() - profile.origin + rank.clockOffset;
        return static_cast<Ticks>(std::clamp<Wide>(ticks, 0, kLongestTicks));
    };
    const auto convertedAll = [&](Intervals times) {
        for (Interval& time : times)
            time = {converted(time.start), converted(time.end)};
        std::erase_if(times, [](const Interval& time) { return time.length() <= 0; });
        return unionOf(std::move(times));
    };

    rank.backlogEnd = stated.backlogEnd > 0 ? converted(stated.backlogEnd) : 0;
    rank.profilersOwn = convertedAll(stated.profilersOwn);
    rank.startUp = without(convertedAll(stated.startUp), rank.profilersOwn);
    for (const StatedRank::Step& step : stated.steps) {
        const StepId id = profile.steps.find(step.number);
        if (!id)
            continue;
        profile.steps[id].isSteady = step.isSteady;
        if (step.onHost.length() > 0)
            profile.steps.byRank[stated.rank].push_back(
                {id, {converted(step.onHost.start), converted(step.onHost.end)}});
    }
}

} // namespace

void applyStatedTimes(Profile& profile, const std::vector<StatedRank>& statedRanks)
{
    for (const StatedRank& stated : statedRanks)
        applyToRank(profile, stated);
    // The leading steps of a job are told by all of its ranks together, which the export of one rank has not seen.
    profile.hasStatedStartUp = !statedRanks.empty() && profile.files.size() == 1;
}

} // namespace opscope
