#pragma once

#include "ranks/matching.h"

namespace opscope {

/// Says how long one call of a match waits before its transfer starts, and for whom.
struct CallWait {
    std::int64_t nanos = 0;
    /// The position in the match of the call whose arrival ends the wait. A call that does not wait names itself.
    std::size_t awaited = 0;
};

/// Returns the wait of each of the match's calls, in their order.
///
/// The shortest call is all transfer, and the others wait for as much longer as they take. That needs no common clock.
/// Where calls may take unequal times for other reasons, and the clocks can be trusted, no call waits beyond the last
/// arrival that it saw.
std::vector<CallWait> waitsOf(const JobCalls& calls, const MatchedCalls& match);

} // namespace opscope
