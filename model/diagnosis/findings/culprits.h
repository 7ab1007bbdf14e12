#pragma once

#include "diagnosis/findings/inspection.h"

/// Which of the user's functions a cause lies in.
namespace opscope {

/// Of the call tree; none if the owner has no stack.
StackId stackOf(const Inspection& inspection, const Owner& owner);

/// From the outermost call inwards, the stacks that each hold over half of `whole`.
std::vector<StackId> chainHoldingMost(const CallTree& calls, const Column<StackId, double>& totals, double whole);

/// Returns the function that `Blame` names for most of the cause. It is none without stacks.
FrameId functionOf(const Inspection& inspection, const PieceTest& cause);

/// The user's function that makes most of these calls. It is none without stacks.
FrameId callerOfMost(const Inspection& inspection, const std::vector<PieceId>& calls);

/// The Code view from that function down, or `otherwise` if there is none.
Link linkToFunction(const Profile& profile, FrameId frame, const Link& otherwise);

} // namespace opscope
