#pragma once

#include "profile/builder.h"

namespace opscope {

/// Describes one launch that was captured into a graph. Its ids refer to the tables of one profile.
struct CapturedNode {
    bool isCopy = false;
    /// The name of the kernel that was launched. Only ROCm records it.
    StringId kernelName;
    /// The op around the launch. Its path and stack start where the capture began. Its type is none if the capture has
    /// no such op, and the path is then that of the scope around the launch.
    PathId path;
    StringId type;
    StackId stack;
    OpRole role = OpRole::Operator;
    Gradient gradient = Gradient::No;
    SignatureId signature;
    /// Says whether the node is the first that one execution of the op launched.
    bool startsRun = false;
    CapturedCallId call;

    bool operator==(const CapturedNode&) const = default;
};

/// Returns the node for `slice`, a launch or the range in which a node was made, with ids of `into`. `begin` is the
/// call that began the capture, or none. `startsRun` is left unset.
CapturedNode describeNode(const Profile& from, SliceId slice, SliceId begin, ProfileBuilder& into);

/// Returns the innermost op around a captured launch that lies within the capture, or none.
SliceId opWithinCapture(const Profile& profile, SliceId slice, SliceId begin);

/// Returns the node with ids of `into`, and with its path below `scope` and its stack below `caller`.
CapturedNode moved(CapturedNode node, const Profile& from, ProfileBuilder& into, PathId scope, StackId caller);

} // namespace opscope
