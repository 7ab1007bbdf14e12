#pragma once

#include "readers/pytorch/kineto_names.h"

#include <map>

namespace opscope {

/// Finds the threads that run the backward pass while the main thread of their process waits in `backward()`. Their
/// work has no stack and no range of its own, so what has no forward op belongs to where the main thread waits.
class AutogradThreads {
public:
    /// The slices must have their parents and launchers.
    AutogradThreads(Events& events, const SliceRelations& relations, KinetoNames& names);

    /// Returns the thread that waits for `lane`. It is none unless `lane` is an autograd thread.
    LaneId waiterOf(LaneId lane) const;
    /// Returns the innermost annotation, other than a step's marker, that the waiting thread is in when `slice` starts.
    /// It is none if there is no such annotation, or if `slice` is not on an autograd thread.
    SliceId rangeWaitingFor(SliceId slice) const;

private:
    struct ThreadFacts;

    ThreadFacts factsOf(LaneId lane) const;
    bool launchesWhileIdle(const std::vector<SliceId>& launches, LaneId waiter) const;

    Events& m_events;
    const SliceRelations& m_relations;
    KinetoNames& m_names;
    std::map<LaneId, LaneId> m_waiters;
};

} // namespace opscope
