#pragma once

#include <array>
#include <cstdint>
#include <string_view>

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
    /// Python has called into a framework's runtime that records no op for the call, as JAX's does not.
    Dispatch,
    /// A thread runs a TensorFlow graph. It runs no Python meanwhile.
    Executing,
    /// A framework traces, compiles or autotunes.
    Compiling,
    /// The driver loads a module of kernels.
    Loading,
    /// The profiler says that the time is its own.
    Profiler,
};

inline constexpr auto kWorkKindNames =
    std::to_array<std::string_view>({"compute", "copy", "collective", "wait", "input", "launch", "allocation", "python",
                                     "overhead", "dispatch", "executing", "compiling", "loading", "profiler"});
static_assert(kWorkKindNames.size() == static_cast<std::size_t>(WorkKind::Profiler) + 1);

} // namespace opscope
