#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace opscope {

inline constexpr double kFlopsPerMicroInTeraflop = 1e6;
inline constexpr double kBytesPerMicroInGb = 1e3;

/// Sums over runs, of which every rate and share is a ratio. Each ratio covers just the runs that have both of its
/// sides, so an op whose flops or time are unknown does not lower it. What no run can tell is NaN.
class CostSums {
public:
    struct Work {
        /// It is of a kind that has flops, whether or not they are known.
        bool countsFlops = false;
        /// These two are NaN if they are unknown, and the other three 0.
        double flops = 0;
        double bytes = 0;
        double micros = 0;
        double peakTeraflops = 0;
        double peakGbPerSecond = 0;
    };

    static CostSums of(const Work& work);
    /// Adds `other` times `weight`.
    void add(const CostSums& other, double weight = 1);

    double accessedBytes() const;
    double runsWithoutFlops() const { return m_sums[RunsWithoutFlops]; }
    double teraflopsPerSecond() const { return ratio(TimedFlops, MicrosWithFlops) / kFlopsPerMicroInTeraflop; }
    double gbPerSecond() const { return ratio(TimedBytes, MicrosWithBytes) / kBytesPerMicroInGb; }
    double peakShare() const { return ratio(MicrosAtPeak, MicrosWithPeak); }
    /// The time that the roofline allows, over the time taken.
    double rooflineShare() const { return ratio(RooflineMicros, MicrosWithRoof); }
    double flopsPerByte() const { return ratio(FlopsWithBytes, BytesWithFlops); }
    /// `compute` or `memory`, whichever limits the runs that take most of the time; empty if unknown.
    std::string bound() const;

    double timedFlops() const { return m_sums[TimedFlops]; }
    double microsWithFlops() const { return m_sums[MicrosWithFlops]; }
    double microsAtPeak() const { return m_sums[MicrosAtPeak]; }
    double microsWithPeak() const { return m_sums[MicrosWithPeak]; }

private:
    enum Sum : std::uint8_t {
        RunsWithoutFlops,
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
