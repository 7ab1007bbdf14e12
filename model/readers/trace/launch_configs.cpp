#include "readers/trace/launch_configs.h"

#include "base/text.h"

namespace opscope {
namespace {

bool isWithin(std::optional<std::int64_t> value, std::int64_t least, std::int64_t most)
{
    return value && *value >= least && *value <= most;
}

} // namespace

std::optional<LaunchConfig::Dimensions> parseDimensions(std::string_view text)
{
    if (text.starts_with('[') && text.ends_with(']'))
        text = text.substr(1, text.size() - 2);
    const std::vector<std::string_view> parts = text::split(text, ",");
    LaunchConfig::Dimensions dimensions{};
    if (parts.size() != dimensions.size())
        return std::nullopt;
    for (std::size_t axis = 0; axis < parts.size(); ++axis) {
        const std::optional<std::int64_t> size = text::toInteger(text::trimmed(parts[axis]));
        if (!size)
            return std::nullopt;
        dimensions[axis] = *size;
    }
    return dimensions;
}

LaunchConfig::Dimensions gridInBlocks(LaunchConfig::Dimensions threads, const LaunchConfig::Dimensions& block)
{
    for (std::size_t axis = 0; axis < threads.size(); ++axis)
        threads[axis] = (threads[axis] + block[axis] - 1) / block[axis];
    return threads;
}

LaunchConfigId addLaunchConfig(ProfileBuilder& builder, LaunchConfig config)
{
    constexpr std::int64_t kMostRegisters = 1024;
    constexpr std::int64_t kMostSharedBytes = std::int64_t{16} << 20;
    constexpr std::int64_t kLargestSize = std::numeric_limits<std::uint32_t>::max();
    for (std::size_t axis = 0; axis < config.grid.size(); ++axis) {
        if (!isWithin(config.grid[axis], 1, kLargestSize) || !isWithin(config.block[axis], 1, kLargestSize))
            return {};
    }
    if (!isWithin(config.registersPerThread, 1, kMostRegisters))
        config.registersPerThread.reset();
    if (!isWithin(config.sharedMemoryBytes, 0, kMostSharedBytes))
        config.sharedMemoryBytes.reset();
    return builder.launchConfig(config);
}

LaunchConfigId parseKernelDetails(ProfileBuilder& builder, std::string_view text)
{
    constexpr std::int64_t kLargestAmount = std::numeric_limits<std::uint32_t>::max();
    LaunchConfig config;
    std::optional<LaunchConfig::Dimensions> grid;
    std::optional<LaunchConfig::Dimensions> block;
    for (const std::string_view line : text::split(text, "\n")) {
        for (const std::string_view word : text::split(line, " ")) {
            const std::string_view key = text::before(word, ":");
            const std::string_view value = text::after(word, ":");
            const std::optional<std::int64_t> amount = text::toInteger(value);
            // AMD calls shared memory group memory.
            const bool isShared =
                key == "shm" || key == "static_shared" || key == "dynamic_shared" || key == "group_mem";
            if (key == "grid")
                grid = parseDimensions(value);
            else if (key == "block")
                block = parseDimensions(value);
            else if (key == "regs")
                config.registersPerThread = amount;
            else if (isShared && isWithin(amount, 0, kLargestAmount))
                config.sharedMemoryBytes = config.sharedMemoryBytes.value_or(0) + *amount;
        }
    }
    if (!grid || !block)
        return {};
    config.grid = *grid;
    config.block = *block;
    return addLaunchConfig(builder, config);
}

} // namespace opscope
