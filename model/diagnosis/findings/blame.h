#pragma once

#include "diagnosis/findings/inspection.h"

/// Which of the user's functions a cause lies in.
namespace opscope {

/// A function's time is all of one cause if this share of it is.
inline constexpr double kAllOfItsTime = 0.98;

/// Of the call tree; none if the owner has no stack.
StackId stackOf(const Inspection& inspection, const Owner& owner);

/// Adds each stack's own value to its callers'.
Column<StackId, double> withCallees(const CallTree& calls, Column<StackId, double> own);

/// For each stack, the wall time of its own pieces that pass `test`.
Column<StackId, double> ownWallMicros(const Inspection& inspection, const PieceTest& test);

/// From the outermost call inwards, the stacks that each hold over half of `whole`.
std::vector<StackId> chainHoldingMost(const CallTree& calls, const Column<StackId, double>& totals, double whole);

/// The outermost function whose wall time is all of that cause, and one of the user's own if there is such a one.
/// Otherwise it is the innermost of the user's that holds most of the cause. It is none without stacks.
FrameId functionOf(const Inspection& inspection, const PieceTest& cause);

/// The user's function that makes most of these calls. It is none without stacks.
FrameId callerOfMost(const Inspection& inspection, const std::vector<PieceId>& calls);

/// `file:line:function`, or the name of a built-in; empty for none.
std::string frameLabel(const Profile& profile, FrameId frame);

/// The Code view from that function down, or `otherwise` if there is none.
Link linkToFunction(const Profile& profile, FrameId frame, const Link& otherwise);

} // namespace opscope
