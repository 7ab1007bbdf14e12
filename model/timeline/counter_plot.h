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

    /// Returns the highest value in each pixel, or NaN for a pixel before the first sample.
    std::vector<double> columns(const TimeScale& scale, int widthPx) const;
    /// Returns the latest sample at or before `time`, or none if there is no such sample.
    std::optional<Sample> at(Ticks time) const;
    Sample peak() const { return m_peak; }

private:
    std::size_t countUpTo(Ticks time) const;
    double highest(std::size_t first, std::size_t last) const;

    const std::vector<Sample>* m_samples;
    /// The first level holds the values of the samples. Each further level holds the maxima of groups
    /// in the one before.
    std::vector<std::vector<double>> m_levels;
    Sample m_peak;
};

struct LiveBlock {
    /// The op is none for memory that was taken outside any op.
    OpId op;
    std::int64_t bytes = 0;
};

/// Returns what each op holds at `time`, with the largest first. The result is empty if the recording does not say.
std::vector<LiveBlock> liveAt(const Profile& profile, const Counter& counter, Ticks time);

} // namespace opscope
