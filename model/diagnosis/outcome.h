#pragma once

#include "diagnosis/finding.h"

namespace opscope {

/// Says what became of one of the baseline's findings.
struct FindingOutcome {
    /// A finding is unchecked if the new recording lacks what its rule needs.
    enum class State : std::uint8_t { Gone, Remains, Unchecked };

    Finding finding;
    State state = State::Remains;
};

/// Returns the state's name for scripts, which must stay stable.
std::string_view keyOf(FindingOutcome::State state);

/// Says what became of `finding`, which is from the plan `before`, in the run that `later` is the plan for.
FindingOutcome::State stateOf(const Finding& finding, const Plan& before, const Plan& later);

} // namespace opscope
