#include "ranks/job_checks.h"

#include "profile/digest.h"
#include "profile/intervals.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace opscope {
namespace {

constexpr std::size_t kMostNamed = 8;

std::string listOf(std::vector<std::string> names)
{
    if (names.size() > kMostNamed) {
        names.resize(kMostNamed);
        names.emplace_back("and more");
    }
    return fmt::to_string(fmt::join(names, ", "));
}

void checkWorldSize(Profile& profile)
{
    std::int64_t worldSize = 0;
    std::set<std::string_view> present;
    for (const Rank& rank : profile.ranks) {
        if (worldSize != 0 && rank.worldSize != 0 && rank.worldSize != worldSize) {
            profile.notes.add("the files state different world sizes, so they are from different runs");
            return;
        }
        worldSize = std::max(worldSize, rank.worldSize);
        present.insert(profile.strings[rank.name]);
    }
    if (!profile.isMeantAsWholeJob || std::ssize(profile.ranks) >= worldSize)
        return;

    std::vector<std::string> missing;
    for (std::int64_t number = 0; number < worldSize && missing.size() <= kMostNamed; ++number) {
        if (std::string name = fmt::format("rank{}", number); !present.contains(name))
            missing.push_back(std::move(name));
    }
    profile.notes.add(fmt::format("the job has {} ranks, and the figures cover {} of them; missing: {}", worldSize,
                                  profile.ranks.size(), listOf(missing)));
}

void checkSteps(Profile& profile)
{
    std::vector<std::string> incomplete;
    for (const RankId id : profile.ranks.ids()) {
        const Rank& rank = profile.ranks[id];
        const bool hasWork = rank.recorded.length() > 0 || profile.isReduced();
        if (hasWork && profile.steps.of(id).size() < profile.steps.countPerRank)
            incomplete.push_back(fmt::format("{} has {}", profile.strings[rank.name], profile.steps.of(id).size()));
    }
    if (!incomplete.empty()) {
        profile.notes.add(fmt::format("of the {} steps, {}; means over steps are too low by what is missing",
                                      profile.steps.countPerRank, listOf(incomplete)));
    }
}

void checkRecordedTimes(Profile& profile)
{
    Interval shared{0, profile.end};
    Ticks longest = 0;
    for (const Rank& rank : profile.ranks) {
        if (rank.recorded.length() == 0)
            continue;
        shared = overlapOf(shared, rank.recorded);
        longest = std::max(longest, rank.recorded.length());
    }
    // Ranks never start and stop at quite the same moment.
    if (shared.length() < longest / 4 * 3) {
        profile.notes.add(fmt::format("the ranks were recorded at different times and share {} of {}; each is measured "
                                      "over its own span, and they are compared only where all were recorded",
                                      units::time(profile.micros(shared.length())),
                                      units::time(profile.micros(longest))));
    }
}

void checkStarts(Profile& profile)
{
    std::vector<std::pair<double, std::string_view>> starts;
    for (const RankId id : profile.ranks.ids()) {
        const std::optional<double> seconds =
            profile.isReduced() ? profile.digests[id]->startSeconds : startSecondsOf(profile, profile.ranks[id]);
        if (seconds)
            starts.emplace_back(*seconds, profile.rankName(id));
    }
    if (starts.empty())
        return;
    const auto [first, last] = std::ranges::minmax(starts);
    if (const double seconds = last.first - first.first; seconds > kLongestJobSpreadSeconds) {
        profile.notes.add(
            fmt::format("by their own clocks, {} was recorded {:.0f} minutes after {}, so they seem to be "
                        "from different runs",
                        last.second, seconds / 60, first.second));
    }
}

} // namespace

std::optional<double> startSecondsOf(const Profile& profile, const Rank& rank)
{
    if (rank.recorded.length() == 0)
        return std::nullopt;
    return static_cast<double>(profile.origin + rank.recorded.start - rank.clockOffset) /
           static_cast<double>(profile.ticksPerMicro) / 1e6;
}

void checkRanks(Profile& profile)
{
    checkWorldSize(profile);
    if (profile.ranks.size() < 2)
        return;
    checkStarts(profile);
    if (profile.steps.empty())
        checkRecordedTimes(profile);
    else
        checkSteps(profile);
}

} // namespace opscope
