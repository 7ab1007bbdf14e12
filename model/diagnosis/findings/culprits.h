#pragma once

#include "diagnosis/findings/inspection.h"

/// These functions tell the rules which of the user's functions a cause of lost time lies in.
namespace opscope {

/// Returns the owner's stack in the inspection's call tree, or none if the owner has no stack.
StackId stackOf(const Inspection& inspection, const Owner& owner);

/// Returns the chain of stacks whose `totals` are each over half of `whole`, from the outermost call inwards.
std::vector<StackId> chainHoldingMost(const CallTree& calls, const Column<StackId, double>& totals, double whole);

/// Returns the place that `blame` gives the time in `stack`.
CodePlace placeOf(const Profile& profile, const Blame& blame, StackId stack);
/// Returns the place that `Blame` names for most of the cause.
CodePlace placeOf(const Inspection& inspection, const PieceTest& cause);

/// Returns the user's innermost function on the stack, or else the innermost function. It is none for no stack.
FrameId ownFunctionOf(const Inspection& inspection, StackId stack);

/// Returns the user's innermost function that holds nearly all of the cause's wall time, and so the one to change as a
/// whole. It is none without stacks.
FrameId functionAround(const Inspection& inspection, const PieceTest& cause);

/// Returns the user's function that makes most of these calls.
CodePlace callerOfMost(const Inspection& inspection, const std::vector<PieceId>& calls);

/// Returns a link to the code view that starts at the function `frame`, or `otherwise` if `frame` is none.
Link linkToFunction(const Profile& profile, FrameId frame, const Link& otherwise);

} // namespace opscope
