#pragma once

#include <cstdint>

namespace opscope {

/// What a run spends its time on. Exports store the value of the first three.
enum class WorkKind : std::uint8_t {
    Compute,
    Copy,
    Collective,
    /// The host waits for an accelerator, or for a copy.
    Wait,
    /// The host waits for data.
    Input,
    /// A call into a driver, such as one that starts a kernel.
    Launch,
    Allocation,
    Python,
    /// The framework's own bookkeeping, or a marker such as a step.
    Overhead,
};

} // namespace opscope
