#pragma once

#include "profile/profile_index.h"
#include "query/options.h"
#include "query/view.h"

namespace opscope {

/// What the window and the command line both ask.
struct Question {
    IndexPtr index;
    /// Null unless another recording is compared with.
    IndexPtr baseline;
    const View* view = &kScopeView;
    Options options;

    bool compares() const { return baseline || options.comparesWithItself(); }
    /// A comparison is per step unless a step is chosen, or neither side has steps but inferred ones.
    StepChoice comparedSteps() const;
    /// Says so if a mean over several steps is set against a whole recording that marks none; else empty.
    std::string mismatch() const;
    /// Says so if the two recordings cover different ranks, which makes their totals differ for that alone; else empty.
    std::string rankMismatch() const;
    /// The recording's, the baseline's, and any mismatch.
    std::vector<std::string> notes() const;
};

} // namespace opscope
