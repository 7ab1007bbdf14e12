#pragma once

#include "profile/ids.h"

#include <optional>

namespace opscope {

/// Says how a stream is ordered against the others of its GPU when no call asks for that. Work on the null stream waits
/// for all that was launched on blocking streams before it, and the other way round. Exports store these values.
enum class StreamKind : std::uint8_t { Independent, Blocking, Null };

/// Names one of a rank's streams. A stream may pass a wait on without ever running work, and then it has no lane.
struct StreamName {
    LaneId lane;
    std::int64_t number = 0;

    auto key() const { return std::pair(lane.index, number); }
};

/// Holds what the producer recorded about one call that waits, or that makes a stream wait.
struct RecordedWait {
    SliceId call;
    /// The stream whose later work waits. It is none if the calling thread waits.
    std::optional<StreamName> waiting;
    /// The stream that is waited for. It is none if the producer did not find out.
    std::optional<StreamName> awaited;
    /// The call that recorded the awaited event. The wait is for the work that was launched before this call or, if it
    /// is none, before `call`.
    SliceId eventRecord;
};

} // namespace opscope
