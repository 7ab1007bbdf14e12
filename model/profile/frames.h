#pragma once

#include "profile/profile.h"

/// These functions name Python frames, and tell the user's own code from libraries.
namespace opscope {

inline constexpr std::string_view kGradientSuffix = " (gradient)";
inline constexpr std::string_view kNoStackName = "(no stack)";

enum class FrameLabel : std::uint8_t {
    /// The label is `file:line:function:source`.
    Whole,
    /// The label is `file:line:function:source`, with function and source cut to 20 characters for a text report.
    Shortened,
    /// The label is `file:line:function`, with the function cut to 20 bytes, as tfprof in TensorFlow 2 has it.
    WithoutSource,
};

std::string labelOf(const Profile& profile, FrameId frame, FrameLabel kind);
/// Returns `file:line`, with the file's base name. It is empty for a built-in.
std::string placeOf(const Profile& profile, FrameId frame);
/// Returns the innermost frame of the user's own code, or else the innermost frame. It is none for an empty stack.
FrameId ownFrame(const Profile& profile, const Column<StackId, Stack>& stacks, StackId stack);
inline FrameId ownFrame(const Profile& profile, StackId stack)
{
    return ownFrame(profile, *profile.stacks, stack);
}

/// Returns `file:line:function`, or the name of a built-in. It is empty for a frame that is none.
std::string frameLabel(const Profile& profile, FrameId frame);

/// Returns the frame that `frameLabel` calls `label`, or none. One whose text was recorded is preferred.
FrameId frameLabelled(const Profile& profile, std::string_view label);

/// Returns a regex for the frame's rows in the code view. Those of a function whose lines were recorded are its lines.
std::string regexForRowsOf(const Profile& profile, FrameId frame);

} // namespace opscope
