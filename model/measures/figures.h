#pragma once

#include "profile/slices.h"

#include <array>
#include <cstdint>

/// The eleven sums that tfprof defines. Every view keeps them for every row as whole numbers, so they are exact.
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
    /// The number of ops.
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

/// Exact sums. Times are in ticks, and a `Scale` turns them into what is shown.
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

/// Dividing last keeps a total equal to the sum of its parts.
struct Scale {
    std::int64_t ticksPerMicro = 1;
    /// The number of steps, for a mean that has not been taken yet.
    std::int64_t steps = 1;

    std::int64_t divisor(Figure figure) const
    {
        if (figure == Figure::Parameters || figure == Figure::Ops)
            return 1;
        return isTime(figure) ? ticksPerMicro * steps : steps;
    }
    /// In microseconds, bytes or a plain count.
    double operator()(const Figures& figures, Figure figure) const
    {
        return static_cast<double>(figures[figure]) / static_cast<double>(divisor(figure));
    }
};

/// Adds `ticks` of one run to `figures`.
inline void addSlice(Figures& figures, SliceKind kind, Ticks ticks, bool countsAsRun)
{
    figures[Figure::Time] += ticks;
    figures[kind == SliceKind::Cpu ? Figure::CpuTime : Figure::AcceleratorTime] += ticks;
    figures[Figure::Runs] += countsAsRun ? 1 : 0;
}
/// The same, as the run counts towards its op.
inline void addSlice(Figures& figures, const Slices& slices, SliceId slice, Ticks ticks)
{
    addSlice(figures, slices.kind[slice], ticks, slices.counted[slice] != 0);
}
/// Divides the figures that add up over runs, each on its own and rounding down, as tfprof does.
inline void divide(Figures& figures, std::int64_t divisor)
{
    for (std::size_t i = 0; divisor > 1 && i <= static_cast<std::size_t>(Figure::OutputBytes); ++i) {
        if (figures.values[i] != 0)
            figures.values[i] /= divisor;
    }
}

} // namespace opscope
