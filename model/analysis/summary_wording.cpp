#include "analysis/summary_wording.h"

#include "base/unicode.h"
#include "base/units.h"
#include "base/words.h"

#include <fmt/format.h>

namespace opscope {

std::string commandOf(const Link& link)
{
    std::vector<std::string> words{std::string(link.view->name)};
    words.insert(words.end(), link.words.begin(), link.words.end());
    return joinWords(words);
}

std::string timeIfRecorded(std::optional<double> micros)
{
    return micros ? units::time(*micros) : std::string(kNotRecorded);
}

std::span<const LaneUse> listedLanes(const Summary& summary)
{
    constexpr std::size_t kMostListed = 8;
    return std::span(summary.hostLanes).first(std::min(summary.hostLanes.size(), kMostListed));
}

std::string describeOtherLanes(const Summary& summary)
{
    const std::int64_t others = std::ssize(summary.hostLanes) - std::ssize(listedLanes(summary));
    return others == 0 ? "" : fmt::format("And {} with less work.", units::counted(others, "lane"));
}

std::string describeSteps(const Summary& summary)
{
    if (summary.nestedSteps > 0) {
        return fmt::format("{} of the {} steps lie inside another, so they are not consecutive training steps and "
                           "their mean says little. Choose one step.",
                           summary.nestedSteps, summary.steps.size());
    }
    return summary.accelerators.empty()
               ? "A step lasts from its first op to the end of its last."
               : "A step lasts until its last kernel ends, and begins when the step before it has ended.";
}

std::string describeChange(const Summary& summary)
{
    const Change& change = *summary.change;
    if (change.micros == 0)
        return fmt::format("Total op time is unchanged at {}.", units::time(summary.baselineMicros));
    return fmt::format("Total op time went from {} to {} ({}), {}.", units::time(summary.baselineMicros),
                       units::time(summary.baselineMicros + change.micros), describePercent(change),
                       !change.noiseMicros ? "with too few steps to tell that from noise"
                                           : fmt::format("{} the step-to-step noise of {}",
                                                         change.isWithinNoise() ? "within" : "beyond",
                                                         units::time(*change.noiseMicros)));
}

std::string hostActivity(const Profile& profile, const ExplainedGap& gap)
{
    return gap.hostRun ? unicode::shortened(profile.name(gap.hostRun), 120) : "in no recorded op";
}

} // namespace opscope
