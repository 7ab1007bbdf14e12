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
    /// Returns the recording that the baseline's figures come from, which is `index` unless another one was given.
    const IndexPtr& baselineIndex() const { return baseline ? baseline : index; }
    /// Returns the steps that a comparison covers, which are the steady ones unless the user has chosen.
    StepChoice comparedSteps() const
    {
        return options.step == StepChoice() ? StepChoice{StepChoice::Kind::Steady} : options.step;
    }
};

} // namespace opscope
