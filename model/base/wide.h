#pragma once

namespace opscope {

/// Holds any product of two int64 values, and picoseconds since the epoch.
__extension__ using Wide = __int128;

inline Wide magnitude(Wide value)
{
    return value < 0 ? -value : value;
}

} // namespace opscope
