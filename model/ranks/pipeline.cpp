#include "ranks/pipeline.h"

#include "base/text.h"

#include <fmt/format.h>

namespace opscope {

std::vector<StageBubble> bubblesOf(const Job& job, const Period& period)
{
    std::vector<StageBubble> bubbles;
    if (!job.hasPipeline || period.range())
        return bubbles;
    for (const RankId rank : job.order) {
        double bubbleMicros = 0;
        double wallMicros = 0;
        double stepCount = 0;
        for (const Job::Part& part : job.members[rank].parts) {
            if (part.hasWaits && period.holds(part.id)) {
                bubbleMicros += part.bubbleMicros;
                wallMicros += part.wallMicros;
                ++stepCount;
            }
        }
        if (wallMicros > 0)
            bubbles.push_back({rank, bubbleMicros / stepCount, std::min(bubbleMicros / wallMicros, 1.0)});
    }
    return bubbles;
}

std::string describeBubbles(const Profile& profile, std::vector<StageBubble> bubbles)
{
    constexpr std::size_t kMostNamed = 8;
    if (bubbles.size() > kMostNamed)
        std::ranges::stable_sort(bubbles, std::greater(), &StageBubble::shareOfStep);
    std::vector<std::string> stages;
    stages.reserve(bubbles.size());
    for (const StageBubble& bubble : bubbles)
        stages.push_back(fmt::format("{} {}", profile.rankTitle(bubble.rank), units::percent(bubble.shareOfStep, 0)));
    return text::someOf(stages, kMostNamed);
}

} // namespace opscope
