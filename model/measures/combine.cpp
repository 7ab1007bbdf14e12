#include "measures/combine.h"

#include "base/statistics.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

namespace opscope {
namespace {

double distinctCount(std::vector<double>& values)
{
    std::sort(values.begin(), values.end());
    return static_cast<double>(std::unique(values.begin(), values.end()) - values.begin());
}

} // namespace

void Samples::add(double value, double ticks)
{
    m_values.push_back(value);
    addSum(value, 1);
    m_ticks += ticks;
    m_sumByTicks += value * ticks;
}

void Samples::addSum(double sum, std::int64_t count)
{
    m_sum += sum;
    m_count += count;
}

double Samples::combined(Combine how) &&
{
    if (m_count == 0)
        return NAN;
    const double mean = m_sum / static_cast<double>(m_count);
    switch (how) {
    case Combine::Sum:
        return m_sum;
    case Combine::Maximum:
        return std::ranges::max(m_values);
    case Combine::Median:
        return medianOf(std::move(m_values));
    case Combine::Percentile99:
        return percentileOf(std::move(m_values), 99);
    case Combine::Mean:
        return mean;
    case Combine::MeanByTime:
        return m_ticks > 0 ? m_sumByTicks / m_ticks : mean;
    case Combine::Distinct:
        return distinctCount(m_values);
    case Combine::Typical:
        return m_values.front();
    case Combine::Ratio:
        break;
    }
    return NAN;
}

double combine(const Measure& measure, const Profile& profile, std::span<const SliceId> slices)
{
    Samples samples;
    for (const SliceId slice : slices) {
        if (measure.isOfKernels && profile.slices.kind[slice] != SliceKind::Accelerator)
            continue;
        if (const std::optional<double> value = measure.numberOf(profile, slice))
            samples.add(*value, static_cast<double>(profile.slices.self[slice]));
    }
    return std::move(samples).combined(measure.combine);
}

SliceId typicalKernel(const Profile& profile, std::span<const SliceId> slices)
{
    struct Group {
        SliceId first;
        Ticks time = 0;
    };
    absl::flat_hash_map<std::pair<StringId, LaunchConfigId>, Group> groups;
    Group longest;
    for (const SliceId slice : slices) {
        if (profile.slices.kind[slice] != SliceKind::Accelerator)
            continue;
        Group& group = groups[{profile.kernelNameOf(slice), profile.detailsOf(slice).launchConfig}];
        if (!group.first)
            group.first = slice;
        group.time += profile.slices.self[slice];
        if (!longest.first || group.time > longest.time)
            longest = group;
    }
    return longest.first;
}

} // namespace opscope
