#pragma once

#include <cstdint>

namespace opscope {

/// What a slice spends its time on. Exports store the values of the first three, so those must not change.
enum class WorkKind : std::uint8_t {
    Compute,
    Copy,
    Collective,
    /// The host waits for an accelerator, or for a copy.
    Wait,
    /// The host waits for data.
    Input,
    /// The host calls into a driver, such as to start a kernel.
    Launch,
    Allocation,
    Python,
    /// The slice is the framework's own bookkeeping, or a marker such as that of a step.
    Overhead,
};

} // namespace opscope
