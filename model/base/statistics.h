#pragma once

#include <algorithm>
#include <vector>

namespace opscope {

/// Returns the value that would stand at `position` if the values were sorted. It reorders them.
template <class Number>
Number nthSmallest(std::vector<Number>& values, std::size_t position)
{
    const auto nth = values.begin() + static_cast<std::ptrdiff_t>(position);
    std::nth_element(values.begin(), nth, values.end());
    return *nth;
}

/// Returns the middle value, or the mean of the middle two. There must be at least one value.
template <class Number>
Number medianOf(std::vector<Number> values)
{
    const Number upper = nthSmallest(values, values.size() / 2);
    if (values.size() % 2 == 1)
        return upper;
    const Number lower = *std::max_element(values.begin(), values.begin() + std::ssize(values) / 2);
    return lower + (upper - lower) / 2;
}

/// Returns the median distance of the values from `centre`. Unlike the standard deviation, a few wild values do not
/// change it.
template <class Number>
Number medianDistanceFrom(Number centre, std::vector<Number> values)
{
    for (Number& value : values)
        value = value < centre ? centre - value : value - centre;
    return medianOf(std::move(values));
}

/// Returns the smallest value that at least `percent` of the values do not exceed. There must be at least one value.
template <class Number>
Number percentileOf(std::vector<Number> values, std::size_t percent)
{
    return nthSmallest(values, (percent * values.size() + 99) / 100 - 1);
}

/// Returns the percentile as SQL has it: the place `percent` of the way from the smallest value to the largest, on a
/// straight line between the two values around it. `nth(position)` returns one of `count` values in their order. There
/// must be at least one.
template <class Nth>
double interpolatedPercentileOf(std::size_t count, Nth nth, double percent)
{
    const double place = percent * static_cast<double>(count - 1) / 100;
    const auto below = static_cast<std::size_t>(place);
    const double lower = nth(below);
    if (static_cast<double>(below) == place)
        return lower;
    return lower + (nth(below + 1) - lower) * (place - static_cast<double>(below));
}

/// Returns the value that Student's t stays below with this probability, to six digits.
double criticalT(double freedom, double probability);

} // namespace opscope
