#include "costs/roofs.h"

#include "base/text.h"

#include <re2/re2.h>

namespace opscope {
namespace {

/// A device's clock may run a little above the one that its peaks are stated for.
constexpr double kPeakTolerance = 1.05;
/// A convolution algorithm that saves multiplications, such as Winograd's, explains a rate of up to this many peaks.
constexpr double kMostPeaksOfConvolution = 4;
/// Data that fits the largest cache of any device explains a rate of up to this many times the memory's bandwidth.
constexpr double kLargestCacheBytes = 256 << 20;
constexpr double kMostPeaksFromCache = 8;

bool fits(const DeviceEntry& entry, std::string_view name, const Gpu& gpu)
{
    // A driver keeps a little of the memory for itself.
    constexpr double kMemoryTolerance = 0.1;
    constexpr double kBytesPerGib = 1 << 30;
    const double memoryGib = static_cast<double>(gpu.memoryBytes) / kBytesPerGib;
    if (entry.memoryGib > 0 && std::abs(memoryGib / entry.memoryGib - 1) > kMemoryTolerance)
        return false;
    // An entry goes by memory when the GPU's name says too little, so the GPU must then state its number of
    // multiprocessors too.
    const bool mayLackCount = gpu.multiprocessors == 0 && entry.memoryGib == 0;
    if (entry.multiprocessors > 0 && gpu.multiprocessors != entry.multiprocessors && !mayLackCount)
        return false;
    return RE2::PartialMatch(name, RE2(entry.match, RE2::Quiet));
}

/// Returns the peaks of a GPU that has a known name but not the multiprocessors of the whole, as a MIG instance or one
/// of AMD's partitions. Its share of the memory's bandwidth does not follow from those, and stays unknown.
Peaks peaksOfPartition(std::string_view name, const Gpu& gpu)
{
    for (const DeviceEntry& entry : builtInDevices()) {
        // A name that needs the size of the memory to be told may be that of another, smaller GPU.
        const bool isInDoubt = entry.memoryGib > 0 && !text::contains(name, " MIG ");
        if (entry.multiprocessors == 0 || isInDoubt ||
            !RE2::PartialMatch(text::before(name, " MIG "), RE2(entry.match, RE2::Quiet)))
            continue;
        if (gpu.multiprocessors >= entry.multiprocessors)
            return entry.peaks;
        Peaks peaks{.teraflops = entry.peaks.teraflops};
        for (double& teraflops : peaks.teraflops)
            teraflops *= static_cast<double>(gpu.multiprocessors) / static_cast<double>(entry.multiprocessors);
        return peaks;
    }
    return {};
}

Peaks higherOf(Peaks peaks, const Peaks& other)
{
    for (std::size_t type = 0; type < peaks.teraflops.size(); ++type)
        peaks.teraflops[type] = std::max(peaks.teraflops[type], other.teraflops[type]);
    peaks.gbPerSecond = std::max(peaks.gbPerSecond, other.gbPerSecond);
    return peaks;
}

} // namespace

const DeviceEntry* findDevice(const DeviceTable& table, const Profile& profile, const Gpu& gpu)
{
    for (const DeviceEntry& entry : table) {
        if (fits(entry, profile.strings[gpu.model], gpu))
            return &entry;
    }
    return nullptr;
}

Peaks knownPeaksOf(const Profile& profile, const Gpu& gpu)
{
    const DeviceEntry* entry = findDevice(builtInDevices(), profile, gpu);
    Peaks peaks = entry != nullptr ? entry->peaks : peaksOfPartition(profile.strings[gpu.model], gpu);
    Peaks stated{.gbPerSecond = gpu.statedGbPerSecond};
    stated[NumberType::Bf16] = gpu.statedTeraflops;
    peaks.overrideWith(stated);
    return peaks;
}

Roofs::Roofs(const Profile& profile, const CostIndex& costs, const PeakChoice& choice)
    : m_profile(profile), m_costs(costs)
{
    Column<GpuId, Peaks> known;
    Column<GpuId, Peaks> ofGpus;
    for (const Gpu& gpu : profile.gpus) {
        known.push_back(knownPeaksOf(profile, gpu));
        Peaks& peaks = ofGpus.emplace_back(known.back());
        if (const DeviceEntry* own = choice.devices ? findDevice(*choice.devices, profile, gpu) : nullptr)
            peaks.overrideWith(own->peaks);
    }

    Peaks flags{.gbPerSecond = choice.gbPerSecond};
    flags.teraflops.fill(choice.teraflops);
    const bool flagsMeanHost = !profile.slices.any(SliceKind::Accelerator);
    for (const Device& device : profile.devices) {
        Peaks& peaks = m_peaks.emplace_back(device.gpu ? ofGpus[device.gpu] : Peaks());
        const bool followsFlags = device.role == DeviceRole::Execution || flagsMeanHost;
        if (followsFlags)
            peaks.overrideWith(flags);
        m_limits.push_back(device.gpu ? higherOf(peaks, known[device.gpu]) : peaks);
        m_anyTeraflops.push_back(followsFlags ? choice.teraflops : 0);
    }
}

DeviceId Roofs::deviceOf(const CostedSlice& costed) const
{
    return m_profile.lanes[m_profile.slices.lane[costed.mainKernel ? costed.mainKernel : costed.slice]].device;
}

std::optional<NumberType> Roofs::arithmeticOf(const CostedSlice& costed) const
{
    const Peaks& peaks = of(deviceOf(costed));
    const bool hasTf32 = peaks[NumberType::Tf32] > peaks[NumberType::Fp32] && peaks[NumberType::Fp32] > 0;
    if (costed.arithmetic != NumberType::Fp32 || !hasTf32 || costed.ticks == 0)
        return costed.arithmetic;
    // A fast convolution algorithm does fewer flops than are counted, so only a matmul's rate is proof.
    const Cost& cost = m_costs.costOf(costed);
    const double teraflops = cost.flops / m_profile.micros(costed.ticks) / kFlopsPerMicroInTeraflop;
    return cost.family == OpFamily::Matmul && teraflops > peaks[NumberType::Fp32] ? NumberType::Tf32 : NumberType::Fp32;
}

double Roofs::flopsOverLimit(const CostedSlice& costed, double ticks) const
{
    const Peaks& limits = m_limits[deviceOf(costed)];
    const std::optional<NumberType> type = arithmeticOf(costed);
    const Cost& cost = m_costs.costOf(costed);
    // XLA states no type, and the table lacks some. Such an op may be as fast as any on the device.
    const bool hasOwnLimit = type && cost.arithmetic && limits[*type] > 0;
    const double teraflops = hasOwnLimit ? limits[*type] : std::ranges::max(limits.teraflops);
    const double mostFlops = teraflops * kFlopsPerMicroInTeraflop * ticks * m_profile.micros(1);
    return mostFlops > 0 ? cost.flops / mostFlops : 0;
}

double Roofs::bytesOverLimit(const CostedSlice& costed, double ticks) const
{
    const Cost& cost = m_costs.costOf(costed);
    const double mostBytes = m_limits[deviceOf(costed)].gbPerSecond * kBytesPerMicroInGb * ticks * m_profile.micros(1);
    return mostBytes > 0 ? cost.mainMemoryBytes.value_or(cost.bytes) / mostBytes : 0;
}

double Roofs::flopsOf(const CostedSlice& costed) const
{
    const Cost& cost = m_costs.costOf(costed);
    const double mostPeaks = cost.family == OpFamily::Convolution ? kMostPeaksOfConvolution : kPeakTolerance;
    return flopsOverLimit(costed, static_cast<double>(costed.ticks)) > mostPeaks ? NAN : cost.flops;
}

CostSums Roofs::sumsOf(const CostedSlice& costed, const CostIndex::KernelShare& share) const
{
    if (share.fraction == 0)
        return {};
    return sumsOf(costed, share.fraction, costed.ticks == 0 ? 0 : m_profile.slices.self[share.kernel]);
}

CostSums Roofs::sumsOf(const CostedSlice& costed, double fraction, Ticks ticks) const
{
    const Cost& cost = m_costs.costOf(costed);
    const DeviceId device = deviceOf(costed);
    const double mostPeaks = cost.bytes <= kLargestCacheBytes ? kMostPeaksFromCache : kPeakTolerance;
    const bool areBytesWrong = bytesOverLimit(costed, static_cast<double>(costed.ticks)) > mostPeaks;
    const double ticksForWhole = static_cast<double>(ticks) / fraction;

    return CostSums::of({.countsFlops = countsFlops(cost.family),
                         .flops = fraction * flopsOf(costed),
                         .bytes = areBytesWrong ? NAN : fraction * cost.bytes,
                         .mainMemoryBytes = fraction * cost.mainMemoryBytes.value_or(cost.bytes),
                         .micros = m_profile.micros(ticks),
                         .peakTeraflops = teraflopsOf(device, arithmeticOf(costed)),
                         .peakGbPerSecond = of(device).gbPerSecond,
                         .flopsBeatPeak = flopsOverLimit(costed, ticksForWhole) > kPeakTolerance,
                         .bytesBeatPeak = bytesOverLimit(costed, ticksForWhole) > kPeakTolerance});
}

} // namespace opscope
