#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace opscope {

/// Begins the name of the slice in which PyTorch records a call of a module.
inline constexpr std::string_view kModulePrefix = "nn.Module: ";

struct FrameName {
    /// The frame's file, which is empty for a built-in.
    std::string file;
    std::int32_t line = 0;
    std::string function;
    /// The text of the line, which may be empty. It is none if the frame stands for a whole call of the function.
    std::optional<std::string> source;
};

/// Reads the name of a Python frame's slice: PyTorch's `file(line): function` or TensorFlow's `$file:line function`.
/// Anything else is a built-in. Addresses are dropped, since they differ from one recording to the next. The name of
/// one line's slice goes on with ` | source`.
FrameName parseFrameName(std::string_view name);
/// Returns the name that `parseFrameName` reads as `frame`, which must have a file.
std::string writeFrameName(const FrameName& frame, bool asTensorFlow);

} // namespace opscope
