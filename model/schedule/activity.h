#pragma once

#include "base/hues.h"

#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>

namespace opscope {

/// An activity is a kind of work that wall time is spent on.
enum class Activity : std::uint8_t {
    DeviceCompute,
    Communication,
    Copy,
    /// The framework and the driver are on their way to starting an accelerator's work.
    Launching,
    /// An op computes on the host.
    HostCompute,
    Python,
    Input,
    /// A thread sleeps or wakes up, or nothing that was recorded runs.
    Waiting,
};

constexpr Hue hueOf(Activity activity)
{
    static_assert(static_cast<int>(Activity::Waiting) == static_cast<int>(Hue::Waiting));
    return static_cast<Hue>(activity);
}

struct ActivityName {
    Activity activity;
    /// The key names the activity in JSON.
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

/// Splits wall time by activity, in microseconds.
struct WallSplit {
    std::array<double, kActivities.size()> micros{};

    double total() const { return std::accumulate(micros.begin(), micros.end(), 0.0); }
    double& operator[](Activity activity) { return micros[static_cast<std::size_t>(activity)]; }
    double operator[](Activity activity) const { return micros[static_cast<std::size_t>(activity)]; }
    WallSplit& operator+=(const WallSplit& other)
    {
        for (std::size_t activity = 0; activity < micros.size(); ++activity)
            micros[activity] += other.micros[activity];
        return *this;
    }
};

} // namespace opscope
