#include "steps/unprofiled_step.h"

#include "base/statistics.h"

#include <numeric>

namespace opscope {

std::vector<double> unprofiledRunMicros(const Profile& profile)
{
    std::size_t runCount = profile.ranks.empty() ? 0 : std::numeric_limits<std::size_t>::max();
    for (const Rank& rank : profile.ranks)
        runCount = std::min(runCount, rank.unprofiledMicros.size());
    std::vector<double> micros(runCount);
    for (const Rank& rank : profile.ranks) {
        for (std::size_t run = 0; run < runCount; ++run) {
            const std::vector<double>& steps = rank.unprofiledMicros[run];
            micros[run] += std::accumulate(steps.begin(), steps.end(), 0.0) /
                           static_cast<double>(steps.size() * profile.ranks.size());
        }
    }
    return micros;
}

std::optional<double> unprofiledStepMicros(const Profile& profile)
{
    const std::vector<double> runs = unprofiledRunMicros(profile);
    return runs.empty() ? std::nullopt : std::optional(medianOf(runs));
}

} // namespace opscope
