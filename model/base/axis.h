#pragma once

#include <cstdint>
#include <vector>

namespace opscope {

/// Returns the least of 1, 2 and 5 times a power of ten that is at least `least`, which must be above 0. Ticks that are
/// so far apart have round labels.
double roundInterval(double least);

/// The range of values along one side of a chart.
struct Axis {
    enum class Scale : std::uint8_t { Linear, Logarithmic };

    Scale scale = Scale::Linear;
    double least = 0;
    double most = 1;

    /// Returns an axis of whole decades that leaves a little room around `values`, which must be above 0.
    static Axis logarithmicAround(const std::vector<double>& values);

    /// Returns a linear axis from 0 to a round value that is at least `highest`.
    static Axis upTo(double highest);

    /// Returns the part of the axis between two positions.
    Axis part(double from, double to) const { return {scale, valueAt(from), valueAt(to)}; }
    /// Is the inverse of `positionOf`.
    double valueAt(double position) const;
    /// Returns 0 for the least value and 1 for the most.
    double positionOf(double value) const;
    /// Returns round values along the axis, with at most `mostIntervals` intervals between them. On a linear axis they
    /// are whole numbers.
    std::vector<double> ticks(double mostIntervals) const;
};

} // namespace opscope
