#pragma once

#include "profile/profile.h"

namespace opscope {

/// Replaces each time that the counter holds with what `moved` returns for it. A persistent block keeps its birth.
template <class Moved>
void moveTimes(Counter& counter, const Moved& moved)
{
    const auto moveDeath = [&](Allocation& block) {
        if (block.death != Allocation::kNever)
            block.death = moved(block.death);
    };
    for (Sample& sample : counter.samples)
        sample.time = moved(sample.time);
    for (Allocation& block : counter.allocations) {
        if (!block.persistent)
            block.birth = moved(block.birth);
        moveDeath(block);
    }
    if (!counter.allocator)
        return;
    for (AllocatorFacts::Change& change : counter.allocator->changes)
        change.time = moved(change.time);
    for (Allocation& block : counter.allocator->earlierBlocks)
        moveDeath(block);
}

} // namespace opscope
