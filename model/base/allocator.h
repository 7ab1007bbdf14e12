#pragma once

#include <malloc.h>
#include <sys/resource.h>

namespace opscope {

/// Tunes glibc's allocator for large loads and repeated queries. Call it once, at the start of the program.
inline void tuneAllocator()
{
#ifdef __GLIBC__
    // A large block goes back to the system as soon as it is freed. Left to itself, glibc raises this threshold, and
    // the columns that a load has outgrown then stay in memory.
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    // Smaller blocks are kept for the next query, since getting pages from the kernel takes longer than filling them.
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    // Use one arena when the address space is limited, since each thread's own arena would claim 64 MB of it.
    if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
#endif
}

} // namespace opscope
