#pragma once

#include "profile/digest.h"
#include "profile/slices.h"

#include <optional>
#include <string_view>

/// What names say about work. They are the last resort, and all that opscope knows of them is in this one file.
namespace opscope {

WorkKind kindOfHostOp(std::string_view type);
/// The answer is `Wait`, `Allocation` or `Launch`. Whether an asynchronous copy waits cannot be told from its name.
WorkKind kindOfRuntimeCall(std::string_view name);

/// What a call into an accelerator's runtime does, where more than its kind of work matters.
enum class CallPurpose : std::uint8_t {
    Other,
    /// It starts a kernel or a graph, so there should be a record of that work.
    StartKernel,
    StartGraph,
    /// Between these two, launches are written into a graph instead of being run.
    BeginCapture,
    EndCapture,
    /// It waits for all streams rather than for one.
    WaitForDevice,
    /// It goes to the driver for memory, and may wait for all streams first.
    TakeMemory,
    FreeMemory,
};
CallPurpose purposeOfCall(std::string_view name);

/// From XLA's `hlo_category`. None for a category that holds several kinds, such as `custom-call`.
std::optional<WorkKind> kindOfHloCategory(std::string_view category);
/// These two answer `Compute`, `Copy` or `Collective`. An op's type proves less than a kernel's name, since ops such as
/// `fsdp::all_gather_copy_in` only prepare a collective.
WorkKind kindOfKernel(std::string_view name);
WorkKind kindOfWorkUnderOp(std::string_view type);

/// Such as `matmul` or `elementwise`, for a kernel that computes. `shortName` is tried first, since the template
/// arguments in the full name mention much that the kernel does not do, and the type of its op last. Kernels that fit
/// no class are `other`.
std::string_view classOfKernel(std::string_view shortName, std::string_view fullName, std::string_view opType);
/// From the name of a call, of its annotation or of its kernel, in any framework's spelling.
CollectiveKind kindOfCollective(std::string_view name);

/// Whether a kernel's name proves that it runs on tensor cores. Many that do have no such name.
bool usesTensorCores(std::string_view kernelName);
/// Whether a kernel only converts between the NCHW and NHWC layouts.
bool convertsLayout(std::string_view kernelName);

} // namespace opscope
