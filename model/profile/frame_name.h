#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace opscope {

struct FrameName {
    /// The frame's file, which is empty for a built-in.
    std::string file;
    std::int32_t line = 0;
    std::string function;
};

/// Reads the name of a Python frame's slice: PyTorch's `file(line): function` or TensorFlow's `$file:line function`.
/// Anything else is a built-in. Addresses are dropped, since they differ from one recording to the next.
FrameName parseFrameName(std::string_view name);

} // namespace opscope
