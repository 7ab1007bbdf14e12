#include "measures/kernels.h"

#include "measures/occupancy.h"
#include "passes/short_names.h"
#include "passes/work_names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace opscope {

std::string_view kernelClassOf(const Profile& profile, SliceId slice)
{
    if (profile.slices.work[slice] == WorkKind::Collective)
        return "collective";
    if (profile.slices.work[slice] == WorkKind::Copy)
        return "copy";
    const std::string_view name = profile.strings[profile.kernelNameOf(slice)];
    return classOfKernel(shortKernelName(name), name, profile.strings[profile.ops[profile.slices.op[slice]].type]);
}

std::optional<Ticks> launchDelayOf(const Profile& profile, SliceId slice)
{
    const SliceId launch = profile.slices.launcher[slice];
    if (!launch)
        return std::nullopt;
    return std::max<Ticks>(profile.slices.start[slice] - profile.slices.end(launch), 0);
}

const LaunchConfig* launchConfigOf(const Profile& profile, SliceId slice)
{
    const LaunchConfigId config = profile.detailsOf(slice).launchConfig;
    return config ? &profile.launchConfigs[config] : nullptr;
}

std::string describeDimensions(const LaunchConfig::Dimensions& dimensions)
{
    return fmt::to_string(fmt::join(dimensions, "x"));
}

std::optional<double> occupancyOf(const Profile& profile, SliceId slice)
{
    const LaunchConfig* config = launchConfigOf(profile, slice);
    const GpuId gpu = profile.deviceOf(slice).gpu;
    if (config == nullptr || !gpu)
        return std::nullopt;
    return occupancy(*config, profile.gpus[gpu]);
}

std::optional<std::int64_t> copiedBytesOf(const Profile& profile, SliceId slice)
{
    const CopyId copy = profile.detailsOf(slice).copy;
    return copy ? profile.copies[copy].bytes : std::nullopt;
}

} // namespace opscope
