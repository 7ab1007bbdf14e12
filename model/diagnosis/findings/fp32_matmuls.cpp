#include "diagnosis/findings/kernel_changes.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// Tensor cores are taken to reach no more than this share of their roofline.
constexpr double kReachableShare = 0.5;

/// Returns a number type in which the device's tensor cores clearly beat fp32, or none if it has no tensor cores. TF32
/// is preferred, since turning it on takes one line of code.
std::optional<NumberType> fasterTypeOn(const Peaks& peaks)
{
    for (const NumberType type : {NumberType::Tf32, NumberType::Bf16, NumberType::Fp16}) {
        if (peaks[NumberType::Fp32] > 0 && peaks[type] > 1.5 * peaks[NumberType::Fp32])
            return type;
    }
    return std::nullopt;
}

} // namespace

std::vector<Finding> findFp32Matmuls(const Inspection& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const CostIndex& costs = inspection.costs();
    const Roofs roofs(inspection.profile, costs, inspection.summary.peaks);
    KernelChanges changes(inspection);
    std::set<StringId> types;
    CostSums all;
    NumberType fasterType = NumberType::Tf32;
    double fasterTeraflops = 0;
    for (const CostedId id : costs.slices.ids()) {
        const CostedSlice& costed = costs.slices[id];
        const Cost& cost = costs.costOf(costed);
        if (!countsFlops(cost.family) || roofs.arithmeticOf(costed) != NumberType::Fp32 || !changes.isOpen(id))
            continue;
        const Peaks& peaks = roofs.of(roofs.deviceOf(costed));
        const std::optional<NumberType> faster = fasterTypeOn(peaks);
        // cuDNN uses TF32 by default, so a convolution that stays in fp32 has a reason that this advice would not
        // remove.
        const bool isLeftToLibrary = cost.family != OpFamily::Matmul && faster == NumberType::Tf32;
        const CostSums now = roofs.sumsOf(costed);
        if (!faster || isLeftToLibrary || now.bound() != "compute")
            continue;
        const CostSums onTensorCores = CostSums::of({.countsFlops = true,
                                                     .flops = cost.flops,
                                                     .bytes = faster == NumberType::Tf32 ? cost.bytes : cost.bytes / 2,
                                                     .micros = now.microsWithFlops(),
                                                     .peakTeraflops = peaks[*faster],
                                                     .peakGbPerSecond = peaks.gbPerSecond});
        changes.scale(id, onTensorCores.rooflineShare() / std::min(now.rooflineShare(), kReachableShare));
        all.add(now);
        types.insert(inspection.typeOf(costed.slice));
        fasterType = *faster;
        fasterTeraflops = peaks[*faster];
    }
    if (!changes.owns(kLeastSaving))
        return {};
    return changes.complete({
        .kind = "fp32_matmul",
        .title = "Matrix products run in fp32, without the tensor cores",
        .evidence =
            fmt::format("They own {} at {} TFLOP/s, where the device's peak in {} is {}.",
                        inspection.describeWallTime(changes.wallMicros()), units::rate(all.teraflopsPerSecond()),
                        nameOf(fasterType), units::rate(fasterTeraflops)),
        .advice =
            fasterType == NumberType::Tf32
                ? "If the accuracy allows it, call torch.set_float32_matmul_precision(\"high\"), which is what the "
                  "saving assumes, or use torch.autocast."
                : "If the accuracy allows it, run them under torch.autocast.",
        .link = linkToRates(inspection, types),
    });
}

} // namespace opscope
