#pragma once

#include "schedule/replay.h"

namespace opscope {

/// Returns a copy of the index's profile in which everything happens at the time that `replay` gives it. The steps must
/// be those of the producer's markers, and have yet to be measured again in the copy.
Profile retimed(const ProfileIndex& index, const Replay& replay, const Progress& progress);

} // namespace opscope
