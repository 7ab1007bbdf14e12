#include "measures/kernels.h"

#include "measures/occupancy.h"
#include "measures/short_names.h"
#include "passes/work_names.h"

#include <fmt/format.h>

namespace opscope {

std::string_view kernelClassOf(const Profile& profile, RunId run)
{
    if (profile.runs.work[run] == WorkKind::Collective)
        return "collective";
    if (profile.runs.work[run] == WorkKind::Copy)
        return "copy";
    const std::string_view name = profile.strings[profile.kernelNameOf(run)];
    return classOfKernel(shortKernelName(name), name, profile.strings[profile.ops[profile.runs.op[run]].type]);
}

std::optional<Ticks> launchDelayOf(const Profile& profile, RunId run)
{
    const RunId launch = profile.runs.launcher[run];
    if (!launch)
        return std::nullopt;
    return std::max<Ticks>(profile.runs.start[run] - profile.runs.end(launch), 0);
}

const LaunchConfig* launchConfigOf(const Profile& profile, RunId run)
{
    const LaunchConfigId config = profile.detailsOf(run).launchConfig;
    return config ? &profile.launchConfigs[config] : nullptr;
}

std::string describeDimensions(const LaunchConfig::Dimensions& dimensions)
{
    return fmt::to_string(fmt::join(dimensions, "x"));
}

std::optional<double> occupancyOf(const Profile& profile, RunId run)
{
    const LaunchConfig* config = launchConfigOf(profile, run);
    const GpuId gpu = profile.deviceOf(run).gpu;
    if (config == nullptr || !gpu)
        return std::nullopt;
    return occupancy(*config, profile.gpus[gpu]);
}

std::optional<std::int64_t> copiedBytesOf(const Profile& profile, RunId run)
{
    const CopyId copy = profile.detailsOf(run).copy;
    return copy ? profile.copies[copy].bytes : std::nullopt;
}

} // namespace opscope
