#pragma once

#include <string>
#include <string_view>

namespace opscope {

/// Returns a kernel's name without its return type, namespaces, template arguments and parameters, in at most 100
/// characters. A wrapper keeps the one argument that says what it does: `void at::native::elementwise_kernel<128, 4,
/// at::native::MulFunctor<float>>(int, ...)` becomes `elementwise_kernel<MulFunctor>`.
std::string shortKernelName(std::string_view name);

/// Returns the size of a tile in a kernel's name, such as `128x64x32`, which is often all that tells two matmuls apart.
/// The result points into `name`, and is empty if that has no tile.
std::string_view tileIn(std::string_view name);

} // namespace opscope
