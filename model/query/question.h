#pragma once

#include "profile/profile_index.h"
#include "query/options.h"
#include "query/view.h"

namespace opscope {

/// Holds what the window or the command line asks: a view of a recording, with its options.
struct Question {
    IndexPtr index;
    /// The baseline is null unless the question compares with another recording.
    IndexPtr baseline;
    const View* view = &kScopeView;
    Options options;

    bool compares() const { return baseline || options.comparesWithItself(); }
    /// Returns the steps that a comparison covers. Unless the user has chosen, that is the mean step, or all steps
    /// together where the only steps on either side are inferred ones.
    StepChoice comparedSteps() const;
    /// Returns a warning if a mean over several steps is set against a whole recording that marks none. The result is
    /// empty otherwise.
    std::string mismatch() const;
    /// Returns a warning if the two recordings cover different ranks, since that alone makes their totals differ. The
    /// result is empty otherwise.
    std::string rankMismatch() const;
    /// Returns the notes of the recording and of the baseline, and the warnings about any mismatch between them.
    std::vector<std::string> notes() const;
};

} // namespace opscope
