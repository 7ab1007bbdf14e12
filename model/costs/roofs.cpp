#include "costs/roofs.h"

#include <re2/re2.h>

namespace opscope {
namespace {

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
    Peaks peaks = entry != nullptr ? entry->peaks : Peaks();
    Peaks stated{.gbPerSecond = gpu.statedGbPerSecond};
    stated[NumberType::Bf16] = gpu.statedTeraflops;
    peaks.overrideWith(stated);
    return peaks;
}

Roofs::Roofs(const Profile& profile, const CostIndex& costs, const PeakChoice& choice)
    : m_profile(profile), m_costs(costs)
{
    Column<GpuId, Peaks> ofGpus;
    for (const Gpu& gpu : profile.gpus) {
        Peaks& peaks = ofGpus.emplace_back(knownPeaksOf(profile, gpu));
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

    return CostSums::of({.countsFlops = countsFlops(cost.family),
                         .flops = fraction * cost.flops,
                         .bytes = fraction * cost.bytes,
                         .micros = m_profile.micros(ticks),
                         .peakTeraflops = teraflopsOf(device, arithmeticOf(costed)),
                         .peakGbPerSecond = costed.leavesDevice ? 0 : of(device).gbPerSecond});
}

} // namespace opscope
