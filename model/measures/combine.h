#pragma once

#include "measures/measures.h"

/// Turns a set of slices into the value of a measure.
namespace opscope {

/// Gathers the values that a row's slices have for one measure, and combines them. The values may come from the slices
/// themselves or from a digest, which gives the same result.
class Samples {
public:
    /// Adds the value of one slice, or a value that several slices share. `ticks` is the time that they take.
    void add(double value, double ticks = 0);
    /// Adds the values of `count` slices of which only the sum is known. That is enough for a sum or a mean.
    void addSum(double sum, std::int64_t count);
    /// Returns the values combined into one, or NaN if there are no values.
    double combined(Combine how) &&;

private:
    std::vector<double> m_values;
    double m_sum = 0;
    std::int64_t m_count = 0;
    double m_ticks = 0;
    double m_sumByTicks = 0;
};

/// Returns the measure's value for `slices`, whatever their steps, or NaN if none of them has a value.
double combine(const Measure& measure, const Profile& profile, std::span<const SliceId> slices);

/// Finds the kernel and launch configuration with the most time in `slices`, and returns its first slice. The result is
/// none if no slice ran on an accelerator.
SliceId typicalKernel(const Profile& profile, std::span<const SliceId> slices);

} // namespace opscope
