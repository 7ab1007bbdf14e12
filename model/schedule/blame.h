#pragma once

#include "schedule/call_tree.h"
#include "schedule/critical_path.h"

#include <map>

namespace opscope {

/// The one rule for which function a cause of lost time is charged to. Findings and idle gaps both go by it, so they
/// name the same function for the same time.
///
/// A function is *pure* if all of its wall time is that cause. Of the functions on a stack, the rule takes the first
/// that there is of these:
///
/// 1. The outermost pure function of the user's own code.
/// 2. The outermost pure function of a library.
/// 3. The outermost pure line, where lines were recorded.
/// 4. The innermost function of the user's own code.
/// 5. The innermost function.
///
/// So if `train` calls `preprocess`, which calls `resize`, and only `train` also launches kernels, the time that the
/// GPU waits for `resize` is charged to `preprocess`. A function with recorded lines is named by the line that has most
/// of the cause.
class Blame {
public:
    /// `path` has the wall time that decides which functions are pure. The stacks that are not 0 in `impure`, which may
    /// be empty, are never pure. Throws `Cancelled`.
    Blame(const ProfileIndex& index, std::span<const OnPath> path, const PieceTest& cause, const Progress& progress,
          const Column<StackId, double>& impure = {});

    /// Returns the function that time in this stack is charged to. It is none for a stack that is none.
    FrameId functionOf(StackId stack) const { return stack ? m_charges[stack].function : FrameId(); }

    /// Returns the outermost pure function of the stack, whoever wrote it. It is none if the stack has no pure
    /// function.
    FrameId outermostPure(StackId stack) const { return stack ? m_charges[stack].outermostPure : FrameId(); }
    /// Returns the user's function that calls the one that is charged, if that is a library's. Otherwise it is none.
    FrameId ownCallerOf(StackId stack) const { return stack ? m_charges[stack].ownCaller : FrameId(); }
    /// Returns the innermost stack that holds most of the whole cause. It is none without stacks.
    StackId mainStack() const { return m_mainStack; }

private:
    enum class Rule : std::uint8_t { PureOfUser, PureInLibrary, PureLine, InnermostOfUser, Innermost, None };

    struct Charge {
        FrameId function;
        Rule rule = Rule::None;
        FrameId outermostPure;
        FrameId ownCaller;
    };

    Column<StackId, Charge> m_charges;
    StackId m_mainStack;
};

/// Returns the blame for one usual reason why an accelerator idles: the host waits for its input.
Blame blameForInput(const ProfileIndex& index, std::span<const OnPath> path, const Progress& progress);
/// Returns the blame for the time in which the host runs code of its own. On a rank with accelerator work, the ops that
/// run on the CPU are part of that code.
Blame blameForHostCode(const ProfileIndex& index, std::span<const OnPath> path, const Progress& progress);

/// Returns the owner's stack in the call tree, or none if it has none.
StackId stackOf(const Profile& profile, const CallTree& calls, const Owner& owner);

/// Returns the innermost stack that, with all that it calls, holds over half of `whole`. It is none if no stack does.
/// `own` has the stacks' own times. The cost follows its size, and not that of the call tree.
StackId stackHoldingMost(const CallTree& calls, std::map<StackId, double> own, double whole);

} // namespace opscope
