#pragma once

#include "profile/slices.h"

#include <array>
#include <cstdint>

/// Defines the figures, which are tfprof's eleven sums. Every view keeps them for every row as whole numbers, so they
/// are exact.
namespace opscope {

enum class Figure : std::uint8_t {
    Time,
    AcceleratorTime,
    CpuTime,
    Runs,
    RequestedBytes,
    PeakBytes,
    ResidualBytes,
    OutputBytes,
    Parameters,
    Flops,
    /// Counts the distinct ops in a row.
    Ops,
};
inline constexpr std::array kFigures{
    Figure::Time,      Figure::AcceleratorTime, Figure::CpuTime,     Figure::Runs,       Figure::RequestedBytes,
    Figure::PeakBytes, Figure::ResidualBytes,   Figure::OutputBytes, Figure::Parameters, Figure::Flops,
    Figure::Ops};
inline constexpr std::size_t kFigureCount = kFigures.size();

inline bool isTime(Figure figure)
{
    return figure == Figure::Time || figure == Figure::AcceleratorTime || figure == Figure::CpuTime;
}

/// Holds the exact sum of each figure. Times are in ticks, and a `Scale` turns them into what is shown.
struct Figures {
    std::array<std::int64_t, kFigureCount> values{};

    std::int64_t& operator[](Figure figure) { return values[static_cast<std::size_t>(figure)]; }
    std::int64_t operator[](Figure figure) const { return values[static_cast<std::size_t>(figure)]; }
    Figures& operator+=(const Figures& other)
    {
        for (std::size_t i = 0; i < kFigureCount; ++i)
            values[i] += other.values[i];
        return *this;
    }
    bool operator==(const Figures&) const = default;
    bool ran() const { return (*this)[Figure::Runs] != 0 || (*this)[Figure::Time] != 0; }
};

/// Turns exact sums into the values that are shown. Dividing only at the end keeps a total equal to the sum of its
/// parts.
struct Scale {
    std::int64_t ticksPerMicro = 1;
    /// The number of steps to divide by for a mean. It is 1 for a sum, and for a mean that has been taken already.
    std::int64_t steps = 1;

    std::int64_t divisor(Figure figure) const
    {
        if (figure == Figure::Parameters || figure == Figure::Ops)
            return 1;
        return isTime(figure) ? ticksPerMicro * steps : steps;
    }
    /// Returns the figure in microseconds, in bytes or as a plain count.
    double operator()(const Figures& figures, Figure figure) const
    {
        return static_cast<double>(figures[figure]) / static_cast<double>(divisor(figure));
    }
};

/// Adds `ticks` of one slice to the times in `figures`, and adds 1 to the figure `runs` if `countsAsRun` is set.
inline void addSlice(Figures& figures, SliceKind kind, Ticks ticks, bool countsAsRun)
{
    figures[Figure::Time] += ticks;
    figures[kind == SliceKind::Cpu ? Figure::CpuTime : Figure::AcceleratorTime] += ticks;
    figures[Figure::Runs] += countsAsRun ? 1 : 0;
}
/// Adds `ticks` of `slice` to `figures`, and adds 1 to the figure `runs` if the slice counts as an execution of its op.
inline void addSlice(Figures& figures, const Slices& slices, SliceId slice, Ticks ticks)
{
    addSlice(figures, slices.kind[slice], ticks, slices.counted[slice] != 0);
}
/// Divides the figures that add up over slices, each on its own and rounding down, as tfprof does.
inline void divide(Figures& figures, std::int64_t divisor)
{
    for (std::size_t i = 0; divisor > 1 && i <= static_cast<std::size_t>(Figure::OutputBytes); ++i) {
        if (figures.values[i] != 0)
            figures.values[i] /= divisor;
    }
}

} // namespace opscope
