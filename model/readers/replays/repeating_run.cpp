#include "readers/replays/repeating_run.h"

#include <algorithm>

namespace opscope {
namespace {

constexpr std::size_t kFewestRepeats = 3;
constexpr std::size_t kLongestPeriod = 1000;
constexpr std::size_t kMostRuns = 4;
/// A run must hold at least one in this many of the kernels.
constexpr std::size_t kLeastPart = 10;

/// Returns the run within the positions from `first` up to `last` that covers most. Of equal ones, that with the
/// shortest period wins.
RepeatingRun longestRunIn(std::span<const StringId> names, std::size_t first, std::size_t last)
{
    RepeatingRun best;
    for (std::size_t period = 1; period <= std::min(kLongestPeriod, (last - first) / kFewestRepeats); ++period) {
        std::size_t start = first;
        for (std::size_t at = first; at + period <= last; ++at) {
            if (at + period < last && names[at] == names[at + period])
                continue;
            if (const std::size_t length = at - start + period; length > best.length()) {
                const RepeatingRun run{start, period, length / period};
                if (run.turns >= kFewestRepeats && run.length() > best.length())
                    best = run;
            }
            start = at + 1;
        }
    }
    return best;
}

} // namespace

std::vector<RepeatingRun> findRepeatingRuns(std::span<const StringId> kernelNames)
{
    std::vector<RepeatingRun> runs;
    std::vector<std::pair<std::size_t, std::size_t>> unsearched{{0, kernelNames.size()}};
    while (!unsearched.empty() && runs.size() < kMostRuns) {
        const auto [first, last] = unsearched.back();
        unsearched.pop_back();
        const RepeatingRun run = longestRunIn(kernelNames, first, last);
        if (run.length() == 0 || run.length() * kLeastPart < kernelNames.size())
            continue;
        // One kernel over and over is no layer, and its own row says as much.
        if (run.period > 1)
            runs.push_back(run);
        unsearched.insert(unsearched.end(), {{first, run.first}, {run.first + run.length(), last}});
    }
    std::ranges::sort(runs, {}, &RepeatingRun::first);
    return runs;
}

} // namespace opscope
