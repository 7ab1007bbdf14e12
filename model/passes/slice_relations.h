#pragma once

#include "profile/slices.h"

#include <functional>
#include <optional>

namespace opscope {

/// What a slice of a trace is, in terms that all producers share.
enum class SliceRole : std::uint8_t {
    /// The slice is only drawn, and belongs to no step.
    Other,
    /// The slice belongs to a step, but is nobody's parent. A PyTorch module is an example.
    Label,
    /// The slice is an op or an annotation on a host thread.
    HostWork,
    /// The slice is a call into a GPU's runtime or driver.
    RuntimeCall,
    /// The slice is a kernel or a copy on a stream. Such slices may overlap, but one is never the parent of another.
    StreamWork,
    /// The slice is an op of a TPU's program. A loop holds the ops of its body.
    ProgramOp,
};

/// Holds what a reader can tell about how the slices of one file hang together, without working any of it out. The
/// trace passes turn these relations into parents, launchers and steps.
struct SliceRelations {
    /// A launch and its work state the same id. An id means something only within one rank.
    struct Correlation {
        SliceId slice;
        std::int64_t id = 0;
    };
    /// States that `slice` follows from `cause` rather than from the slice around it, as a thread pool's work follows
    /// from the call that queued it.
    struct Cause {
        SliceId slice;
        /// The cause is none for a slice that follows from nothing.
        SliceId cause;
    };
    struct StepMarker {
        SliceId slice;
        /// The step is none for work that is known to belong to no step.
        StepId step;
    };

    SliceRelations(IdRange<SliceId> fileSlices, IdRange<LaneId> fileLanes)
        : slices(fileSlices), lanes(fileLanes), roles(fileSlices)
    {
    }

    bool mayBeParent(SliceId slice) const
    {
        const SliceRole role = roles[slice];
        return role == SliceRole::HostWork || role == SliceRole::RuntimeCall || role == SliceRole::ProgramOp;
    }

    IdRange<SliceId> slices;
    IdRange<LaneId> lanes;
    PerSlice<SliceRole> roles;
    std::vector<Correlation> launchCalls;
    std::vector<Correlation> launchedWork;
    std::vector<Cause> causes;
    /// Everything that follows from one of these markers belongs to the marker's step, whenever and wherever it runs.
    std::vector<StepMarker> stepRoots;
    /// Whatever else the same rank starts during one of these markers belongs to the marker's step.
    std::vector<StepMarker> stepIntervals;
    /// Returns a slice's `External id`, by which a PyTorch kernel names its op. Other producers leave this empty.
    std::function<std::optional<std::int64_t>(SliceId)> externalId;
    /// Returns the range of another thread that waits while a launch is made on its behalf, or none. It may be empty,
    /// and is called only after the ops have been named.
    std::function<SliceId(SliceId launch)> rangeWaitingFor;
};

} // namespace opscope
