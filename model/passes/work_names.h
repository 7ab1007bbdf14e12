#pragma once

#include "profile/runs.h"

#include <string_view>

/// What names say about work. They are the last resort, and all that opscope knows of them is in this one file.
namespace opscope {

WorkKind kindOfHostOp(std::string_view type);
/// `name` is that of a kernel, or the type of its op. The answer is `Compute`, `Copy` or `Collective`.
WorkKind kindOfDeviceWork(std::string_view name);

/// Such as `matmul` or `elementwise`, for a kernel that computes. `shortName` is tried first, since the template
/// arguments in the full name mention much that the kernel does not do, and the type of its op last. Kernels that fit
/// no class are `other`.
std::string_view classOfKernel(std::string_view shortName, std::string_view fullName, std::string_view opType);

} // namespace opscope
