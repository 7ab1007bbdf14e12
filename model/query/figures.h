#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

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

inline constexpr std::size_t kFigureCount = 11;

enum class Unit : std::uint8_t { Micros, Bytes, Count };

struct FigureInfo {
    Figure figure;
    Unit unit;
    /// In `-select` and `-order_by`.
    std::string_view key;
    /// In JSON and CSV.
    std::string_view field;
    /// In the window.
    std::string_view title;
};

inline constexpr std::array<FigureInfo, kFigureCount> kFigures{{
    {Figure::Time, Unit::Micros, "micros", "exec_micros", "Time"},
    {Figure::AcceleratorTime, Unit::Micros, "accelerator_micros", "accelerator_micros", "Accelerator"},
    {Figure::CpuTime, Unit::Micros, "cpu_micros", "cpu_micros", "CPU"},
    {Figure::Runs, Unit::Count, "runs", "run_count", "Runs"},
    {Figure::RequestedBytes, Unit::Bytes, "bytes", "requested_bytes", "Requested"},
    {Figure::PeakBytes, Unit::Bytes, "peak_bytes", "peak_bytes", "Peak"},
    {Figure::ResidualBytes, Unit::Bytes, "residual_bytes", "residual_bytes", "Residual"},
    {Figure::OutputBytes, Unit::Bytes, "output_bytes", "output_bytes", "Output"},
    {Figure::Parameters, Unit::Count, "params", "parameters", "Parameters"},
    {Figure::Flops, Unit::Count, "float_ops", "float_ops", "Flops"},
    {Figure::Ops, Unit::Count, "occurrence", "op_count", "Ops"},
}};

inline const FigureInfo& infoOf(Figure figure)
{
    return kFigures[static_cast<std::size_t>(figure)];
}
/// Null if `key` names no figure.
const FigureInfo* figureWithKey(std::string_view key);
/// As in a report: `1.25ms`, `3.00KB`, `12.00k`.
std::string formatted(Figure figure, double value);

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
        return infoOf(figure).unit == Unit::Micros ? ticksPerMicro * steps : steps;
    }
    /// In microseconds, bytes or a plain count.
    double operator()(const Figures& figures, Figure figure) const
    {
        return static_cast<double>(figures[figure]) / static_cast<double>(divisor(figure));
    }
};

} // namespace opscope
