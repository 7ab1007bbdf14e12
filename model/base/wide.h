#pragma once

namespace opscope {

/// Holds any product of two int64 values, and picoseconds since the epoch.
__extension__ using Wide = __int128;

} // namespace opscope
