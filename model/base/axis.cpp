#include "base/axis.h"

#include <algorithm>
#include <cmath>

namespace opscope {

double roundInterval(double least)
{
    const double decade = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (factor * decade >= least)
            return factor * decade;
    }
    return 10 * decade;
}

Axis Axis::logarithmicAround(const std::vector<double>& values)
{
    constexpr double kMarginDecades = 0.12;
    if (values.empty())
        return {Scale::Logarithmic, 1, 10};
    const auto [least, most] = std::ranges::minmax(values);
    return {Scale::Logarithmic, std::pow(10, std::floor(std::log10(least) - kMarginDecades)),
            std::pow(10, std::ceil(std::log10(most) + kMarginDecades))};
}

double Axis::positionOf(double value) const
{
    if (scale == Scale::Logarithmic)
        return std::log(value / least) / std::log(most / least);
    return most > least ? (value - least) / (most - least) : 0.5;
}

double Axis::valueAt(double position) const
{
    return scale == Scale::Logarithmic ? least * std::pow(most / least, position) : std::lerp(least, most, position);
}

Axis Axis::upTo(double highest)
{
    constexpr double kMostIntervals = 10;
    const double interval = roundInterval(std::max(highest / kMostIntervals, 1.0));
    return {.most = std::max(std::ceil(highest / interval), 1.0) * interval};
}

namespace {

std::vector<double> multiplesBetween(double least, double most, double interval, double mostIntervals)
{
    const double slack = 1e-9 * interval;
    const double first = std::ceil((least - slack) / interval);
    std::vector<double> values;
    for (int count = 0; count <= mostIntervals && (first + count) * interval <= most + slack; ++count)
        values.push_back((first + count) * interval + 0.0);
    return values;
}

} // namespace

std::vector<double> Axis::ticks(double mostIntervals) const
{
    mostIntervals = std::max(mostIntervals, 1.0);
    const double leastInterval = (most - least) / mostIntervals;
    if (scale == Scale::Linear)
        return multiplesBetween(least, most, roundInterval(std::max(leastInterval, 1.0)), mostIntervals);

    const double decades = std::log10(most / least);
    std::vector<double> values =
        multiplesBetween(std::log10(least), std::log10(most), std::ceil(decades / mostIntervals), mostIntervals);
    for (double& value : values)
        value = std::pow(10, value);
    // With few decades, there is room for ticks at two and five times each power of ten.
    if (values.size() >= 2 && decades * 5 <= mostIntervals) {
        for (std::size_t power = 0, count = values.size(); power + 1 < count; ++power)
            values.insert(values.end(), {2 * values[power], 5 * values[power]});
        std::ranges::sort(values);
    }
    // Zoomed in between two powers of ten, the axis is nearly linear.
    const bool isNarrow = values.size() < 2 && decades < 2 && leastInterval > 0;
    return isNarrow ? multiplesBetween(least, most, roundInterval(leastInterval), mostIntervals) : values;
}

} // namespace opscope
