#pragma once

#include "profile/ids.h"

#include <vector>

namespace opscope::json {

/// Describes an event that begins or ends a slice.
struct SliceEdge {
    /// Holds the event's time as nanoseconds and the picoseconds beyond them.
    std::pair<Ticks, std::int16_t> time;
    /// Names the slice that the event begins. It is none if the event is an end.
    SliceId begun;
    StringId name;
    /// Holds the event's offset in the file, in bytes.
    std::int64_t offset = 0;
};

struct Pairing {
    /// Pairs each slice that ends with the event that ends it.
    std::vector<std::pair<SliceId, SliceEdge>> closed;
    std::vector<SliceId> neverEnded;
    std::vector<SliceEdge> neverBegun;
};

/// Pairs the begins and ends of one thread, or of one async id, which are given in the order of the file. They are
/// paired in order of time, unless that leaves more of them unpaired than the order of the file does.
Pairing pairSliceEdges(const std::vector<SliceEdge>& edges);

} // namespace opscope::json
