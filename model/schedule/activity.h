#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace opscope {

/// What the wall clock is spent on.
enum class Activity : std::uint8_t {
    DeviceCompute,
    Communication,
    Copy,
    /// The framework and the driver, on their way to starting an accelerator's work.
    Launching,
    /// An op that computes on the host.
    HostCompute,
    Python,
    Input,
    /// A thread sleeps or wakes up, or nothing that was recorded runs.
    Waiting,
};

struct ActivityName {
    Activity activity;
    /// For JSON.
    std::string_view key;
    std::string_view title;
};

inline constexpr auto kActivities = std::to_array<ActivityName>({
    {Activity::DeviceCompute, "compute", "GPU compute"},
    {Activity::Communication, "communication", "communication"},
    {Activity::Copy, "copy", "copies"},
    {Activity::Launching, "launching", "launching"},
    {Activity::HostCompute, "cpu_compute", "CPU compute"},
    {Activity::Python, "python", "Python"},
    {Activity::Input, "input", "input"},
    {Activity::Waiting, "waiting", "waiting"},
});

/// Microseconds for each activity.
struct WallSplit {
    std::array<double, kActivities.size()> micros{};

    double& operator[](Activity activity) { return micros[static_cast<std::size_t>(activity)]; }
    double operator[](Activity activity) const { return micros[static_cast<std::size_t>(activity)]; }
};

} // namespace opscope
