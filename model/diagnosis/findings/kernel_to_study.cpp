#include "diagnosis/findings/kernel_to_study.h"

#include "base/regex_list.h"
#include "costs/roofs.h"
#include "passes/short_names.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>
#include <re2/re2.h>

namespace opscope {
namespace {

/// Returns the command that profiles the kernel. It names the kernel by one word of its name, which has only letters,
/// digits and underscores, so no name from a recording can do harm in a shell.
std::string commandToStudy(const Profile& profile, SliceId kernel, const std::string& shortName)
{
    static const RE2 kFunction(R"(([A-Za-z_]\w*))");
    static const RE2 kAmd("(?i)AMD|Instinct|Radeon|gfx");
    std::string function;
    RE2::PartialMatch(shortName, kFunction, &function);
    const GpuId gpu = profile.deviceOf(kernel).gpu;
    const std::string_view model = gpu ? profile.strings[profile.gpus[gpu].model] : "";
    if (function.empty() || model.find("TPU") != std::string_view::npos)
        return {};
    if (RE2::PartialMatch(model, kAmd))
        return fmt::format("rocprof-compute profile -n study -k {} -- YOUR_COMMAND", function);
    return fmt::format("ncu --set full --kernel-name-base demangled -k regex:{} -c 10 -o study YOUR_COMMAND", function);
}

} // namespace

std::optional<KernelToStudy> findKernelToStudy(const PlanSoFar& inspection)
{
    constexpr double kLeastShareOfStep = 0.2;
    constexpr double kFarBelowRoof = 0.25;
    // The time of a shorter kernel is mostly the cost of starting it.
    constexpr double kShortestRunMicros = 20;
    const Profile& profile = inspection.profile;
    absl::flat_hash_map<SliceId, double> wallOfRun;
    std::map<StringId, double> wallOfKernel;
    for (const OnPath& step : inspection.path()) {
        const Owner& owner = inspection.ownerOf(step.piece);
        if (owner.activity == Activity::DeviceCompute && !inspection.isClaimed(owner.slice) &&
            profile.micros(profile.slices.duration[owner.slice]) >= kShortestRunMicros) {
            wallOfRun[owner.slice] += step.micros;
            wallOfKernel[profile.kernelNameOf(owner.slice)] += step.micros;
        }
    }
    std::erase_if(wallOfKernel,
                  [&](const auto& entry) { return inspection.shareOfStep(entry.second) < kLeastShareOfStep; });
    if (wallOfKernel.empty())
        return std::nullopt;

    struct Measured {
        CostSums sums;
        double wallMicros = 0;
        SliceId example;
    };
    const CostIndex& costs = inspection.costs();
    const Roofs roofs(profile, costs, inspection.summary.peaks);
    std::map<StringId, Measured> measured;
    for (const CostedId id : costs.slices.ids()) {
        // Only an op's main kernel can be held to the op's roof.
        const SliceId kernel = costs.slices[id].mainKernel;
        const auto run = kernel ? wallOfRun.find(kernel) : wallOfRun.end();
        if (run == wallOfRun.end() || !wallOfKernel.contains(profile.kernelNameOf(kernel)))
            continue;
        Measured& its = measured[profile.kernelNameOf(kernel)];
        its.sums.add(roofs.sumsOf(costs.slices[id]));
        its.wallMicros += run->second;
        its.example = kernel;
    }

    std::optional<KernelToStudy> worst;
    for (const auto& [name, its] : measured) {
        if (!(its.sums.rooflineShare() < kFarBelowRoof) || inspection.shareOfStep(its.wallMicros) < kLeastShareOfStep ||
            (worst && worst->wallMicros >= its.wallMicros))
            continue;
        const std::string shortName = shortKernelName(profile.strings[name]);
        worst = {shortName, its.wallMicros, its.sums.rooflineShare(), commandToStudy(profile, its.example, shortName),
                 linkToRows(kKernelsView, {regexFor(shortName)})};
    }
    return worst;
}

} // namespace opscope
