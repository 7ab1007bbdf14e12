#include "timeline/counter_plot.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace opscope {
namespace {

/// Each value of a level is the maximum of this many values in the level before.
constexpr std::size_t kGroup = 16;

} // namespace

CounterPlot::CounterPlot(const Counter& counter, Ticks from, Ticks to)
    : m_samples(&counter.samples), m_peak(at(from).value_or(Sample{from}))
{
    m_peak.time = from;
    std::vector<double> level;
    for (const Sample& sample : counter.samples) {
        level.push_back(sample.value);
        if (sample.time >= from && sample.time <= to && sample.value > m_peak.value)
            m_peak = sample;
    }
    while (!level.empty()) {
        std::vector<double> coarser(level.size() / kGroup, -HUGE_VAL);
        for (std::size_t i = 0; i < coarser.size() * kGroup; ++i)
            coarser[i / kGroup] = std::max(coarser[i / kGroup], level[i]);
        m_levels.push_back(std::move(level));
        level = std::move(coarser);
    }
}

std::size_t CounterPlot::countUpTo(Ticks time) const
{
    const auto after =
        std::partition_point(m_samples->begin(), m_samples->end(), [&](const Sample& s) { return s.time <= time; });
    return static_cast<std::size_t>(after - m_samples->begin());
}

double CounterPlot::highest(std::size_t first, std::size_t last) const
{
    double result = -HUGE_VAL;
    // Each level covers the ends of the range that fill no whole group, and leaves the middle to the next level.
    for (std::size_t level = 0; first < last; ++level, first /= kGroup, last /= kGroup) {
        for (; first < last && first % kGroup != 0; ++first)
            result = std::max(result, m_levels[level][first]);
        for (; first < last && last % kGroup != 0; --last)
            result = std::max(result, m_levels[level][last - 1]);
    }
    return result;
}

std::vector<double> CounterPlot::columns(const TimeScale& scale, int widthPx) const
{
    std::vector<double> values;
    std::size_t before = countUpTo(scale.timeAt(0));
    for (int x = 1; x <= widthPx; ++x) {
        const std::size_t upTo = countUpTo(scale.timeAt(x));
        // The last sample before a pixel still holds at its left edge.
        const std::size_t first = before == 0 ? 0 : before - 1;
        values.push_back(upTo == 0 ? NAN : highest(first, upTo));
        before = upTo;
    }
    return values;
}

std::optional<Sample> CounterPlot::at(Ticks time) const
{
    const std::size_t count = countUpTo(time);
    return count == 0 ? std::nullopt : std::optional((*m_samples)[count - 1]);
}

std::vector<LiveBlock> liveAt(const Profile& profile, const Counter& counter, Ticks time)
{
    Ticks from = 0;
    for (const Step& step : profile.steps) {
        if (counter.restartsEachStep && step.extent.start <= time)
            from = std::max(from, step.extent.start);
    }
    struct Holding {
        std::int64_t transient = 0;
        std::int64_t persistent = 0;
    };
    std::map<OpId, Holding> holdings;
    for (const Allocation& allocation : counter.allocations) {
        if (allocation.persistent)
            holdings[allocation.op].persistent = std::max(holdings[allocation.op].persistent, allocation.bytes);
        else if (allocation.birth >= from && allocation.birth <= time && allocation.death > time)
            holdings[allocation.op].transient += allocation.bytes;
    }
    std::vector<LiveBlock> blocks;
    for (const auto& [op, holding] : holdings) {
        const std::int64_t bytes = holding.transient + holding.persistent;
        if (bytes > 0)
            blocks.push_back({op, bytes});
    }
    std::stable_sort(blocks.begin(), blocks.end(),
                     [](const LiveBlock& a, const LiveBlock& b) { return a.bytes > b.bytes; });
    return blocks;
}

} // namespace opscope
