#pragma once

#include <malloc.h>
#include <sys/resource.h>

namespace opscope {

/// Call it once, at the start of the program.
inline void tuneAllocator()
{
#ifdef __GLIBC__
    // Keeps a query's freed tables for the next query. Getting them back from the kernel, a page at a time, takes
    // longer than filling them.
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    // Each thread's arena would claim 64 MB of a limited address space.
    if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
#endif
}

} // namespace opscope
