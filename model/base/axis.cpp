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

std::vector<double> Axis::ticks(double mostIntervals) const
{
    const bool isLogarithmic = scale == Scale::Logarithmic;
    const double first = isLogarithmic ? std::round(std::log10(least)) : least;
    const double last = isLogarithmic ? std::round(std::log10(most)) : most;
    const double leastInterval = std::max((last - first) / std::max(mostIntervals, 1.0), 1.0);
    const double interval = isLogarithmic ? std::ceil(leastInterval) : roundInterval(leastInterval);
    const double start = isLogarithmic ? first : std::ceil(first / interval) * interval;

    std::vector<double> values;
    for (int count = 0; count <= std::max(mostIntervals, 1.0) && start + count * interval <= last; ++count)
        values.push_back(isLogarithmic ? std::pow(10, start + count * interval) : start + count * interval);
    return values;
}

} // namespace opscope
