#include "base/regex_list.h"
#include "base/unicode.h"
#include "diagnosis/findings/kernel_changes.h"
#include "measures/kernels.h"
#include "passes/short_names.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// The time of a kernel shorter than this is mostly the cost of starting it, however large its grid.
constexpr double kShortestMicros = 50;
/// A grid is small if it leaves at least this share of the multiprocessors without a block. With a wider grid, the
/// kernel is taken to need this share of its time.
constexpr double kHalf = 0.5;

double blockCountOf(const LaunchConfig& config)
{
    return static_cast<double>(config.grid[0]) * static_cast<double>(config.grid[1]) *
           static_cast<double>(config.grid[2]);
}

} // namespace

std::vector<Finding> findSmallGrids(const PlanSoFar& inspection)
{
    const Profile& profile = inspection.profile;
    const Slices& slices = profile.slices;
    const auto multiprocessorsOf = [&](SliceId slice) {
        const GpuId gpu = profile.deviceOf(slice).gpu;
        return gpu ? static_cast<double>(profile.gpus[gpu].multiprocessors) : 0;
    };

    KernelChanges changes(inspection);
    std::map<StringId, double> microsByName;
    SliceId worst;
    for (const OnPath& step : inspection.path()) {
        const Owner& owner = inspection.ownerOf(step.piece);
        const LaunchConfig* config =
            owner.activity == Activity::DeviceCompute ? launchConfigOf(profile, owner.slice) : nullptr;
        if (config == nullptr || profile.micros(slices.duration[owner.slice]) < kShortestMicros ||
            blockCountOf(*config) > kHalf * multiprocessorsOf(owner.slice) || !changes.isOpen(owner.slice))
            continue;
        changes.scale(owner.slice, kHalf);
        const double micros = microsByName[profile.kernelNameOf(owner.slice)] += step.micros;
        if (!worst || micros > microsByName[profile.kernelNameOf(worst)])
            worst = owner.slice;
    }
    if (!changes.owns(kNotableShare))
        return {};
    const std::string name = shortKernelName(profile.strings[profile.kernelNameOf(worst)]);
    return changes.complete({
        .kind = "small_grid",
        .title = "Long kernels have too few blocks to fill the GPU",
        .evidence = fmt::format("They own {}. The one with most time, {}, has {} for {} multiprocessors.",
                                inspection.describeWallTime(changes.wallMicros()), name,
                                units::counted(std::llround(blockCountOf(*launchConfigOf(profile, worst))), "block"),
                                multiprocessorsOf(worst)),
        .advice = "Give each launch more parallel work: a larger batch, one batched call in place of a loop, or a "
                  "split along the reduced dimension.",
        .link = linkToRows(kKernelsView, {regexFor(name)}),
    });
}

} // namespace opscope
