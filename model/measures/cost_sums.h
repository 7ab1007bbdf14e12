#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace opscope {

inline constexpr double kFlopsPerMicroInTeraflop = 1e6;
inline constexpr double kBytesPerMicroInGb = 1e3;

/// Holds the sums over slices of which every rate and share is a ratio. Each ratio covers just the slices that have
/// both its numerator and its denominator, so an op whose flops or time are unknown does not lower it. A result is NaN
/// if no slice contributes to it.
class CostSums {
public:
    struct Work {
        /// Says whether the work is of a kind that has flops, whether or not they are known.
        bool countsFlops = false;
        /// `flops` and `bytes` are NaN if they are unknown. The time and the two peaks are 0 if they are unknown.
        double flops = 0;
        double bytes = 0;
        /// The part of `bytes` that `peakGbPerSecond` limits. It is none if that is all of them.
        std::optional<double> mainMemoryBytes;
        double micros = 0;
        double peakTeraflops = 0;
        double peakGbPerSecond = 0;
        /// These say that the rate of flops or of bytes would be more than the device can do, and so is not given.
        bool flopsBeatPeak = false;
        bool bytesBeatPeak = false;
    };

    static CostSums of(const Work& work);
    /// Adds the sums of `other`, each multiplied by `weight`.
    void add(const CostSums& other, double weight = 1);

    double accessedBytes() const;
    double runsWithoutFlops() const { return m_sums[RunsWithoutFlops]; }
    double runsBeyondPeak() const { return m_sums[RunsBeyondPeak]; }
    double teraflopsPerSecond() const { return ratio(TimedFlops, MicrosWithFlops) / kFlopsPerMicroInTeraflop; }
    double gbPerSecond() const { return ratio(TimedBytes, MicrosWithBytes) / kBytesPerMicroInGb; }
    double peakShare() const { return ratio(MicrosAtPeak, MicrosWithPeak); }
    /// Returns the least time that the roofline allows, divided by the time taken.
    double rooflineShare() const { return ratio(RooflineMicros, MicrosWithRoof); }
    double flopsPerByte() const { return ratio(FlopsWithBytes, BytesWithFlops); }
    /// Returns `compute` or `memory`, whichever limits the slices that take most of the time. The result is empty if
    /// that is unknown.
    std::string bound() const;

    double timedFlops() const { return m_sums[TimedFlops]; }
    double microsWithFlops() const { return m_sums[MicrosWithFlops]; }
    double microsAtPeak() const { return m_sums[MicrosAtPeak]; }
    double microsWithPeak() const { return m_sums[MicrosWithPeak]; }

private:
    enum Sum : std::uint8_t {
        RunsWithoutFlops,
        RunsBeyondPeak,
        RunsWithBytes,
        Bytes,
        TimedFlops,
        MicrosWithFlops,
        TimedBytes,
        MicrosWithBytes,
        FlopsWithBytes,
        BytesWithFlops,
        MicrosAtPeak,
        MicrosWithPeak,
        RooflineMicros,
        MicrosWithRoof,
        ComputeBoundMicros,
        SumCount,
    };

    double ratio(Sum above, Sum below) const;

    std::array<double, SumCount> m_sums{};
};

} // namespace opscope
