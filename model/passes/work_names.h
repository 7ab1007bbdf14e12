#pragma once

#include "profile/digest.h"
#include "profile/slices.h"

#include <optional>
#include <string_view>

/// These functions hold the rules that tell what names say about work. Names are the last resort.
namespace opscope {

WorkKind kindOfHostOp(std::string_view type);
/// Returns the kind of a slice that adds to no sum, such as a Python frame, or none if its name says nothing.
std::optional<WorkKind> kindOfUnsummedSlice(std::string_view name);
/// Returns `Wait`, `Allocation` or `Launch`. Whether an asynchronous copy waits cannot be told from its name.
WorkKind kindOfRuntimeCall(std::string_view name);

/// What a call into an accelerator's runtime does, where more than its kind of work matters.
enum class CallPurpose : std::uint8_t {
    Other,
    /// These calls start a kernel or a graph, so there should be a record of that work.
    StartKernel,
    StartGraph,
    /// Between the beginning and the end of a capture, launches are written into a graph instead of being run.
    BeginCapture,
    EndCapture,
    /// The call waits for all streams rather than for one.
    WaitForDevice,
    /// These calls go to the driver to take or free memory, and may wait for all streams first.
    TakeMemory,
    FreeMemory,
    /// These calls mark a place in a stream, and make a stream's later work wait for such a place.
    RecordEvent,
    MakeStreamWait,
    /// The call asks whether an event or a stream is done, and returns at once.
    Query,
};
CallPurpose purposeOfCall(std::string_view name);

/// Returns the kind of work for XLA's `hlo_category`, or none if the category holds several, as `custom-call` does.
std::optional<WorkKind> kindOfHloCategory(std::string_view category);
/// Returns `Compute`, `Copy` or `Collective`, by the name of a kernel.
WorkKind kindOfKernel(std::string_view name);
/// Returns `Compute`, `Copy` or `Collective`, by the type of the op that launched the work. That proves less than a
/// kernel's name, since ops such as `fsdp::all_gather_copy_in` only prepare a collective.
WorkKind kindOfWorkUnderOp(std::string_view type);

/// Returns the class of a kernel that computes, such as `matmul` or `elementwise`, or `other` if none fits. `shortName`
/// is tried first, since the template arguments in `fullName` mention much that the kernel does not do. `opType` is
/// tried last.
std::string_view classOfKernel(std::string_view shortName, std::string_view fullName, std::string_view opType);
bool isClassWithFlops(std::string_view kernelClass);
/// Returns a collective's kind from the name of its call, its annotation or its kernel, in any framework's spelling.
CollectiveKind kindOfCollective(std::string_view name);

/// Says whether a call or a scope is that of one of `jax.numpy`'s own functions, each of which is jitted by itself.
bool callsOneJaxPrimitive(std::string_view name);
/// Says whether a kernel's name proves that it runs on tensor cores. Many that do have no such name.
bool usesTensorCores(std::string_view kernelName);
/// Says whether a kernel's name proves that it multiplies matrices or convolves in fp32, without tensor cores.
bool multipliesInPlainFp32(std::string_view kernelName);
/// Says whether a kernel only converts between the NCHW and NHWC layouts.
bool convertsLayout(std::string_view kernelName);

} // namespace opscope
