#include "base/allocator.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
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

} // namespace opscope

// A sanitizer has an `operator new` of its own, with which it finds mismatched deletes.
#if defined(MADV_HUGEPAGE) && !defined(OPSCOPE_SANITIZED)

/// Asks for each large block in pages of 2 MB. Taking memory 4 KB at a time is a fifth of the time of a large load.
void* operator new(std::size_t bytes)
{
    constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
    void* const block = std::malloc(std::max<std::size_t>(bytes, 1));
    if (block == nullptr)
        throw std::bad_alloc();
    if (void* first = block; bytes >= 2 * kHugePageBytes && std::align(kHugePageBytes, 1, first, bytes) != nullptr)
        ::madvise(first, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
    return block;
}

void operator delete(void* block) noexcept
{
    std::free(block);
}

void operator delete(void* block, std::size_t /*bytes*/) noexcept
{
    std::free(block);
}

#endif
