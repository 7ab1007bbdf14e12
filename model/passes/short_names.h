#pragma once

#include <string>
#include <string_view>

namespace opscope {

/// Returns a kernel's name without its return type, namespaces, template arguments and parameters, in at most 100
/// characters. A wrapper keeps the one argument that says what it does: `void at::native::elementwise_kernel<128, 4,
/// at::native::MulFunctor<float>>(int, ...)` becomes `elementwise_kernel<MulFunctor>`.
std::string shortKernelName(std::string_view name);

} // namespace opscope
