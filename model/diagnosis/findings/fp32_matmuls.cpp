#include "base/memo.h"
#include "diagnosis/findings/kernel_changes.h"
#include "passes/work_names.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace opscope {
namespace {

/// Says how an accelerator's tensor cores could run what is now fp32.
struct TensorCores {
    /// The number type to use. TF32 is preferred, since turning it on takes one line of code.
    NumberType type = NumberType::Tf32;
    /// How many times as high the peak is in that type as in fp32.
    double peakRatio = 1;
};

/// Returns what the tensor cores of a kernel's accelerator offer, or none if it has none. Without known peaks, that
/// follows from the compute capability, or from the generation that the kernel is named after.
std::optional<TensorCores> tensorCoresFor(const Profile& profile, const Peaks& peaks, SliceId kernel)
{
    constexpr double kLeastRatio = 1.5;
    // On most cards outside data centres, TF32 gains little and half precision much.
    constexpr double kLeastRatioForTf32 = 3;
    // Every card with tensor cores has at least this many times its fp32 peak in fp16.
    constexpr double kLowestRatio = 4;
    constexpr std::int64_t kVolta = 7;
    if (peaks[NumberType::Fp32] > 0) {
        for (const NumberType type : {NumberType::Tf32, NumberType::Bf16, NumberType::Fp16}) {
            if (peaks[type] > (type == NumberType::Tf32 ? kLeastRatioForTf32 : kLeastRatio) * peaks[NumberType::Fp32])
                return TensorCores{type, peaks[type] / peaks[NumberType::Fp32]};
        }
        return std::nullopt;
    }
    static const RE2 kNamedAfterVoltaOrLater("volta_|turing_|ampere_|^sm[89]\\d|cutlass_[89]\\d");
    // These cards have a capability that others with tensor cores share.
    static const RE2 kWithout(R"(GTX|\bMX\d|\bT(400|500|550|600|1000|1200|2000)\b|AMD|Radeon|Instinct)");
    const GpuId gpu = profile.deviceOf(kernel).gpu;
    if (gpu && RE2::PartialMatch(profile.strings[profile.gpus[gpu].model], kWithout))
        return std::nullopt;
    const bool hasThem =
        gpu && profile.gpus[gpu].major > 0
            ? profile.gpus[gpu].major >= kVolta
            : RE2::PartialMatch(profile.strings[profile.kernelNameOf(kernel)], kNamedAfterVoltaOrLater);
    return hasThem ? std::optional(TensorCores{NumberType::Fp16, kLowestRatio}) : std::nullopt;
}

class Fp32Kernels {
public:
    explicit Fp32Kernels(const PlanSoFar& inspection)
        : changes(inspection), m_inspection(inspection), m_profile(inspection.profile), m_costs(inspection.costs()),
          m_roofs(m_profile, m_costs, inspection.summary.peaks), m_isDecided(m_profile.slices.size())
    {
        findUsesOfTf32();
        for (const CostedId id : m_costs.slices.ids())
            addByShapes(id);
        for (const SliceId slice : m_profile.slices.ids()) {
            if (m_profile.slices.kind[slice] == SliceKind::Accelerator && !m_isDecided[slice])
                addByName(slice);
        }
    }

    KernelChanges changes;
    std::set<StringId> types;
    /// Sums up the ops whose flops are known.
    CostSums sums;
    NumberType fasterType = NumberType::Tf32;
    Ticks matmulTicks = 0;
    Ticks convolutionTicks = 0;

private:
    /// A kernel shorter than this is bound by the cost of starting it.
    static constexpr double kShortestMicros = 20;

    bool convolves(SliceId kernel)
    {
        const StringId type = m_inspection.typeOf(kernel);
        const StringId name = m_profile.kernelNameOf(kernel);
        const auto namesConvolution = [&](StringId id) {
            return m_convolves.get(id, [&] { return classOfKernel(m_profile.strings[id], "", "") == "convolution"; });
        };
        return namesConvolution(type) || namesConvolution(name);
    }

    /// Finds out whether TF32 is allowed already. A library that may use it and does not has a reason, which advice to
    /// allow it would not remove.
    void findUsesOfTf32()
    {
        static const RE2 kTf32("tf32|tensorop_s1688");
        Memo<StringId, bool> usesTf32;
        for (const SliceId slice : m_profile.slices.ids()) {
            if (m_profile.slices.kind[slice] != SliceKind::Accelerator)
                continue;
            const StringId name = m_profile.kernelNameOf(slice);
            if (usesTf32.get(name, [&] { return RE2::PartialMatch(m_profile.strings[name], kTf32); }))
                (convolves(slice) ? m_convolutionsMayUseTf32 : m_matmulsMayUseTf32) = true;
        }
    }

    bool isPlainByName(SliceId kernel)
    {
        const StringId name = m_profile.kernelNameOf(kernel);
        return m_isPlain.get(name, [&] { return multipliesInPlainFp32(m_profile.strings[name]); });
    }

    void addByShapes(CostedId id)
    {
        // Tensor cores are taken to reach no more than this share of their roofline.
        constexpr double kReachableShare = 0.5;
        const CostedSlice& costed = m_costs.slices[id];
        const Cost& cost = m_costs.costOf(costed);
        if (cost.family != OpFamily::Matmul || m_roofs.arithmeticOf(costed) != NumberType::Fp32 || !changes.isOpen(id))
            return;
        const Peaks& peaks = m_roofs.of(m_roofs.deviceOf(costed));
        const CostSums now = m_roofs.sumsOf(costed);
        const std::optional<TensorCores> cores = tensorCoresFor(m_profile, peaks, costed.mainKernel);
        if (!cores || std::isnan(now.rooflineShare()))
            return;
        for (const CostIndex::KernelShare& share : m_costs.kernels[id])
            m_isDecided[share.kernel] = true;
        if (now.bound() != "compute" || m_matmulsMayUseTf32)
            return;
        const CostSums faster = CostSums::of({.countsFlops = true,
                                              .flops = cost.flops,
                                              .bytes = cores->type == NumberType::Tf32 ? cost.bytes : cost.bytes / 2,
                                              .micros = now.microsWithFlops(),
                                              .peakTeraflops = peaks[cores->type],
                                              .peakGbPerSecond = peaks.gbPerSecond});
        changes.scale(id, faster.rooflineShare() / std::min(now.rooflineShare(), kReachableShare));
        sums.add(now);
        count(costed.slice, costed.ticks, false, *cores);
    }

    void addByName(SliceId kernel)
    {
        // Kernels are taken to gain this share of the speed that the higher peak adds.
        constexpr double kShareOfGain = 0.55;
        // Beyond this ratio most kernels are bound by memory, and no shapes say which.
        constexpr double kHighestRatio = 8;
        const Ticks ticks = m_profile.slices.duration[kernel];
        if (m_profile.micros(ticks) < kShortestMicros || !changes.isOpen(kernel) || !isPlainByName(kernel))
            return;
        const DeviceId device = m_profile.lanes[m_profile.slices.lane[kernel]].device;
        const auto [entry, isNew] = m_cores.try_emplace({device, m_profile.kernelNameOf(kernel)});
        if (isNew)
            entry->second = tensorCoresFor(m_profile, m_roofs.of(device), kernel);
        const std::optional<TensorCores>& cores = entry->second;
        const bool isConvolution = convolves(kernel);
        if (!cores || (isConvolution ? m_convolutionsMayUseTf32 : m_matmulsMayUseTf32))
            return;
        changes.scale(kernel, 1 / (1 + kShareOfGain * (std::min(cores->peakRatio, kHighestRatio) - 1)));
        count(kernel, ticks, isConvolution, *cores);
    }

    void count(SliceId slice, Ticks ticks, bool isConvolution, const TensorCores& cores)
    {
        (isConvolution ? convolutionTicks : matmulTicks) += ticks;
        types.insert(m_inspection.typeOf(slice));
        fasterType = cores.type;
    }

    const PlanSoFar& m_inspection;
    const Profile& m_profile;
    const CostIndex& m_costs;
    Roofs m_roofs;
    /// Marks the kernels whose op's shapes have decided what they would gain.
    Column<SliceId, bool> m_isDecided;
    Memo<StringId, bool> m_isPlain;
    Memo<StringId, bool> m_convolves;
    std::map<std::pair<DeviceId, StringId>, std::optional<TensorCores>> m_cores;
    bool m_matmulsMayUseTf32 = false;
    bool m_convolutionsMayUseTf32 = false;
};

std::string adviceFor(const Program& program, const Fp32Kernels& kernels, bool areConvolutions)
{
    const bool usesTf32 = kernels.fasterType == NumberType::Tf32;
    std::string_view change = usesTf32 ? "let them use TF32" : "run them in half precision";
    if (program.usesPyTorch && !usesTf32)
        change = "run them under torch.autocast";
    else if (program.usesPyTorch && areConvolutions)
        change = "set torch.backends.cudnn.allow_tf32 = True, and for matmuls call "
                 "torch.set_float32_matmul_precision(\"high\")";
    else if (program.usesPyTorch)
        change = "call torch.set_float32_matmul_precision(\"high\")";
    return fmt::format(
        "If the accuracy allows it, {}. The saving assumes {} on the tensor cores, with all else as it is.", change,
        nameOf(kernels.fasterType));
}

} // namespace

/// Finds matmuls and convolutions that leave the tensor cores unused, by their shapes or else by their kernels' names.
std::vector<Finding> findFp32Matmuls(const PlanSoFar& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const Fp32Kernels kernels(inspection);
    if (!kernels.changes.owns(kLeastSaving))
        return {};
    const bool areConvolutions = kernels.convolutionTicks > kernels.matmulTicks;
    const double teraflops = areConvolutions ? NAN : kernels.sums.teraflopsPerSecond();
    return kernels.changes.complete({
        .kind = "fp32_matmul",
        .title = fmt::format("{} run in fp32, without the tensor cores",
                             areConvolutions ? "Convolutions" : "Matrix products"),
        .evidence = fmt::format("Such kernels own {}{}.", inspection.describeWallTime(kernels.changes.wallMicros()),
                                std::isnan(teraflops) ? "" : fmt::format(" at {} TFLOP/s", units::rate(teraflops))),
        .advice = adviceFor(inspection.program, kernels, areConvolutions),
        .link = linkToRates(inspection, kernels.types),
        .remedy = {.guessesKernels = true},
    });
}

} // namespace opscope
