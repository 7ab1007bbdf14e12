#include "measures/occupancy.h"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

constexpr std::int64_t kWarpThreads = 32;
constexpr std::int64_t kKibibyte = 1024;

/// Says how much one multiprocessor of a given compute capability can hold.
struct Limits {
    std::int64_t major = 0;
    std::int64_t minor = 0;
    std::int64_t blocks = 0;
    std::int64_t threads = 0;
    std::int64_t sharedKibibytes = 0;
};

/// These limits come from the table of compute capabilities in NVIDIA's CUDA C++ Programming Guide, and
/// from `cuda_occupancy.h` of CUDA 13.2.
constexpr auto kLimitsOfCapability = std::to_array<Limits>({
    {6, 0, 32, 2048, 64},
    {6, 1, 32, 2048, 96},
    {7, 0, 32, 2048, 96},
    {7, 5, 16, 1024, 64},
    {8, 0, 32, 2048, 164},
    {8, 6, 16, 1536, 100},
    {8, 7, 16, 1536, 164},
    {8, 9, 24, 1536, 100},
    {9, 0, 32, 2048, 228},
    {10, 0, 32, 2048, 228},
    {10, 1, 24, 1536, 228},
    {10, 3, 32, 2048, 228},
    {11, 0, 24, 1536, 228},
    {12, 0, 24, 1536, 100},
    {12, 1, 24, 1536, 100},
});

/// Returns the limits of the GPU's compute capability. One that is not listed is taken to hold 32 blocks, or 24 from
/// capability 12 on, and the recording has to state its other limits.
Limits listedLimits(const Gpu& gpu)
{
    for (const Limits& limits : kLimitsOfCapability) {
        if (limits.major == gpu.major && limits.minor == gpu.minor)
            return limits;
    }
    return {.blocks = gpu.major >= 12 ? 24 : 32};
}

std::int64_t roundedUp(std::int64_t value, std::int64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/// Returns how many warps fit in a multiprocessor's registers. A multiprocessor has four partitions of 16,384
/// registers, and gives each warp its registers in units of 256.
std::int64_t warpsByRegisters(std::int64_t registersPerThread)
{
    constexpr std::int64_t kPartitions = 4;
    constexpr std::int64_t kRegistersPerPartition = 16'384;
    return kPartitions * (kRegistersPerPartition / roundedUp(kWarpThreads * registersPerThread, 256));
}

/// Returns the shared memory that one block really takes. From capability 8 on, the driver keeps 1 KiB for itself in
/// each block.
std::int64_t sharedBytesOfBlock(std::int64_t requestedBytes, const Gpu& gpu)
{
    return gpu.major >= 8 ? roundedUp(requestedBytes + kKibibyte, 128) : roundedUp(requestedBytes, 256);
}

double product(const LaunchConfig::Dimensions& dimensions)
{
    return static_cast<double>(dimensions[0]) * static_cast<double>(dimensions[1]) * static_cast<double>(dimensions[2]);
}

} // namespace

std::optional<double> occupancy(const LaunchConfig& config, const Gpu& gpu)
{
    constexpr double kMostThreadsInBlock = 1024;
    const Limits listed = listedLimits(gpu);
    const std::int64_t threads = gpu.threadsPerMultiprocessor > 0 ? gpu.threadsPerMultiprocessor : listed.threads;
    const std::int64_t sharedBytes = gpu.sharedMemoryBytesPerMultiprocessor > 0 ? gpu.sharedMemoryBytesPerMultiprocessor
                                                                                : listed.sharedKibibytes * kKibibyte;
    const bool isNvidia = gpu.major > 0 && (gpu.warpSize == 0 || gpu.warpSize == kWarpThreads);
    if (!isNvidia || threads <= 0 || sharedBytes <= 0 || gpu.multiprocessors <= 0)
        return std::nullopt;
    const double blockThreads = product(config.block);
    if (!config.registersPerThread || !config.sharedMemoryBytes || blockThreads > kMostThreadsInBlock)
        return std::nullopt;

    const auto blockWarps = static_cast<std::int64_t>(std::ceil(blockThreads / kWarpThreads));
    std::int64_t fittingBlocks = std::min({listed.blocks, threads / kWarpThreads / blockWarps,
                                           warpsByRegisters(*config.registersPerThread) / blockWarps});
    if (const std::int64_t blockBytes = sharedBytesOfBlock(*config.sharedMemoryBytes, gpu); blockBytes > 0)
        fittingBlocks = std::min(fittingBlocks, sharedBytes / blockBytes);
    if (fittingBlocks == 0)
        return std::nullopt;

    const double launchedBlocks = product(config.grid) / static_cast<double>(gpu.multiprocessors);
    return std::min(static_cast<double>(fittingBlocks), launchedBlocks) * blockThreads / static_cast<double>(threads);
}

} // namespace opscope
