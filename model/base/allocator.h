#pragma once

#include <malloc.h>

namespace opscope {

/// Has malloc keep a query's freed tables for the next query. Getting them back from the kernel, a page at a time,
/// takes longer than filling them. Call it once, at the start of the program.
inline void keepFreedMemory()
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

} // namespace opscope
