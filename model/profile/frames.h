#pragma once

#include "profile/profile.h"

/// How Python frames are named and told apart.
namespace opscope {

inline constexpr std::string_view kGradientSuffix = " (gradient)";
inline constexpr std::string_view kNoStackName = "(no stack)";

enum class FrameLabel : std::uint8_t {
    /// `file:line:function:source`.
    Whole,
    /// The same, with function and source cut to 20 characters, for a text report.
    Shortened,
    /// `file:line:function`, with the function cut to 20 bytes, as tfprof in TensorFlow 2 has it.
    WithoutSource,
};

std::string labelOf(const Profile& profile, FrameId frame, FrameLabel kind);
/// `file:line`, with the file's base name; empty for a built-in.
std::string placeOf(const Profile& profile, FrameId frame);
bool isLibraryFile(std::string_view file);
/// Built-ins, the standard library and installed packages.
bool isLibraryFrame(const Profile& profile, FrameId frame);
/// The innermost frame of the user's own code, else the innermost frame; none for an empty stack.
FrameId ownFrame(const Profile& profile, StackId stack);

/// Returns `file:line:function`, or the name of a built-in. It is empty for a frame that is none.
std::string frameLabel(const Profile& profile, FrameId frame);

} // namespace opscope
