#include "base/allocator.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <memory>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace opscope {

void tuneAllocator()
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

void askForHugePages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes)
{
#ifdef MADV_HUGEPAGE
    constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
    if (bytes >= 4 * kHugePageBytes && std::align(kHugePageBytes, 1, block, bytes) != nullptr)
        ::madvise(block, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
#endif
}

} // namespace opscope
