#include "measures/cost_sums.h"

#include <algorithm>
#include <cmath>

namespace opscope {

CostSums CostSums::of(const Work& work)
{
    CostSums result;
    std::array<double, SumCount>& sums = result.m_sums;
    sums[RunsWithoutFlops] = work.countsFlops && std::isnan(work.flops) ? 1 : 0;
    sums[RunsBeyondPeak] = work.flopsBeatPeak || work.bytesBeatPeak ? 1 : 0;
    if (!std::isnan(work.bytes)) {
        sums[RunsWithBytes] = 1;
        sums[Bytes] = work.bytes;
    }
    if (work.micros <= 0)
        return result;

    const bool hasFlops = !std::isnan(work.flops) && !work.flopsBeatPeak;
    const bool hasBytes = !std::isnan(work.bytes) && !work.bytesBeatPeak;
    const double mainMemoryBytes = work.mainMemoryBytes.value_or(work.bytes);
    if (hasFlops) {
        sums[TimedFlops] = work.flops;
        sums[MicrosWithFlops] = work.micros;
    }
    if (hasBytes) {
        sums[TimedBytes] = work.bytes;
        sums[MicrosWithBytes] = work.micros;
    }
    if (hasFlops && hasBytes) {
        sums[FlopsWithBytes] = work.flops;
        sums[BytesWithFlops] = mainMemoryBytes;
    }
    const bool hasPeak = hasFlops && work.peakTeraflops > 0;
    if (hasPeak) {
        sums[MicrosAtPeak] = work.flops / (work.peakTeraflops * kFlopsPerMicroInTeraflop);
        sums[MicrosWithPeak] = work.micros;
    }
    if (hasBytes && work.peakGbPerSecond > 0 && (hasPeak || (!work.countsFlops && mainMemoryBytes > 0))) {
        const double memoryMicros = mainMemoryBytes / (work.peakGbPerSecond * kBytesPerMicroInGb);
        sums[RooflineMicros] = std::max(sums[MicrosAtPeak], memoryMicros);
        sums[MicrosWithRoof] = work.micros;
        sums[ComputeBoundMicros] = sums[MicrosAtPeak] > memoryMicros ? work.micros : 0;
    }
    return result;
}

void CostSums::add(const CostSums& other, double weight)
{
    for (std::size_t sum = 0; sum < m_sums.size(); ++sum)
        m_sums[sum] += weight * other.m_sums[sum];
}

double CostSums::accessedBytes() const
{
    return m_sums[RunsWithBytes] > 0 ? m_sums[Bytes] : NAN;
}

double CostSums::ratio(Sum above, Sum below) const
{
    return m_sums[below] > 0 ? m_sums[above] / m_sums[below] : NAN;
}

std::string CostSums::bound() const
{
    if (m_sums[MicrosWithRoof] == 0)
        return {};
    return ratio(ComputeBoundMicros, MicrosWithRoof) > 0.5 ? "compute" : "memory";
}

} // namespace opscope
