#include "measures/combine.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

namespace opscope {
namespace {

/// The value at `position` once they are sorted. It reorders them.
double nthSmallest(std::vector<double>& values, std::size_t position)
{
    const auto nth = values.begin() + static_cast<std::ptrdiff_t>(position);
    std::nth_element(values.begin(), nth, values.end());
    return *nth;
}

double distinctCount(std::vector<double>& values)
{
    std::sort(values.begin(), values.end());
    return static_cast<double>(std::unique(values.begin(), values.end()) - values.begin());
}

} // namespace

double orderStatistic(Combine which, std::vector<double>& values)
{
    const std::size_t count = values.size();
    if (which == Combine::Maximum)
        return *std::max_element(values.begin(), values.end());
    if (which == Combine::Median)
        return std::midpoint(nthSmallest(values, (count - 1) / 2), nthSmallest(values, count / 2));
    return nthSmallest(values, (99 * count + 99) / 100 - 1);
}

std::optional<double> combine(const Measure& measure, const Profile& profile, std::span<const RunId> runs)
{
    std::vector<double> values;
    double timeSum = 0;
    double valueByTimeSum = 0;
    for (const RunId run : runs) {
        if (measure.isOfKernels && profile.runs.kind[run] != RunKind::Accelerator)
            continue;
        if (const std::optional<double> value = measure.numberOf(profile, run)) {
            const auto time = static_cast<double>(profile.runs.self[run]);
            values.push_back(*value);
            timeSum += time;
            valueByTimeSum += *value * time;
        }
    }
    if (values.empty())
        return std::nullopt;

    const std::size_t count = values.size();
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    const double mean = sum / static_cast<double>(count);
    switch (measure.combine) {
    case Combine::Sum:
        return sum;
    case Combine::Maximum:
    case Combine::Median:
    case Combine::Percentile99:
        return orderStatistic(measure.combine, values);
    case Combine::Mean:
        return mean;
    case Combine::MeanByTime:
        return timeSum > 0 ? valueByTimeSum / timeSum : mean;
    case Combine::Distinct:
        return distinctCount(values);
    case Combine::Typical:
    case Combine::Ratio:
        break;
    }
    return std::nullopt;
}

RunId typicalKernel(const Profile& profile, std::span<const RunId> runs)
{
    struct Group {
        RunId first;
        Ticks time = 0;
    };
    absl::flat_hash_map<std::pair<StringId, LaunchConfigId>, Group> groups;
    Group longest;
    for (const RunId run : runs) {
        if (profile.runs.kind[run] != RunKind::Accelerator)
            continue;
        Group& group = groups[{profile.kernelNameOf(run), profile.detailsOf(run).launchConfig}];
        if (!group.first)
            group.first = run;
        group.time += profile.runs.self[run];
        if (!longest.first || group.time > longest.time)
            longest = group;
    }
    return longest.first;
}

} // namespace opscope
