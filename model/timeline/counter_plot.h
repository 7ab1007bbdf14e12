#pragma once

#include "profile/profile.h"
#include "timeline/time_scale.h"

#include <optional>

namespace opscope {

/// Answers questions about a counter in time that does not grow with its number of samples.
class CounterPlot {
public:
    /// The counter must outlive the plot. The peak is sought from `from` to `to`.
    CounterPlot(const Counter& counter, Ticks from, Ticks to);

    /// For each pixel the highest value in it, or NaN before the first sample.
    std::vector<double> columns(const TimeScale& scale, int widthPx) const;
    /// The latest sample at or before `time`.
    std::optional<Sample> at(Ticks time) const;
    Sample peak() const { return m_peak; }

private:
    std::size_t countUpTo(Ticks time) const;
    double highest(std::size_t first, std::size_t last) const;

    const std::vector<Sample>* m_samples;
    /// Each holds the maxima of groups in the one before.
    std::vector<std::vector<double>> m_levels;
    Sample m_peak;
};

struct LiveBlock {
    /// None for memory taken outside any op.
    OpId op;
    std::int64_t bytes = 0;
};

/// What each op holds at `time`, largest first. Empty if the recording does not say.
std::vector<LiveBlock> liveAt(const Profile& profile, const Counter& counter, Ticks time);

} // namespace opscope
