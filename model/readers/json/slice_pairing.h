#pragma once

#include "profile/ids.h"

#include <vector>

namespace opscope::json {

/// An event that begins or ends a slice.
struct SliceEdge {
    /// Nanoseconds, and picoseconds beyond them.
    std::pair<Ticks, std::int16_t> time;
    /// The slice that it begins; none for an end.
    SliceId begun;
    StringId name;
    /// In the file.
    std::int64_t offset = 0;
};

struct Pairing {
    /// Each slice with the event that ends it.
    std::vector<std::pair<SliceId, SliceEdge>> closed;
    std::vector<SliceId> neverEnded;
    std::vector<SliceEdge> neverBegun;
};

/// Pairs the begins and ends of one thread, or of one async id, which are given in the order of the file. They are
/// paired in order of time, unless that leaves more of them alone than the order of the file does.
Pairing pairSliceEdges(const std::vector<SliceEdge>& edges);

} // namespace opscope::json
