#include "base/units.h"
#include "diagnosis/findings/pool_findings.h"
#include "query/figures/live_memory.h"

#include <fmt/format.h>

namespace opscope {
namespace {

std::string adviceOn(const OutOfMemory& failure, bool isExpandable)
{
    const std::string holdLess = "use a smaller batch, checkpoint activations, or shard the optimizer's state.";
    const std::int64_t freeBytes = failure.reservedFreeBytes.value_or(0);
    if (freeBytes < failure.requestedBytes)
        return "Hold less at that moment: " + holdLess;
    if (freeBytes - failure.privateFreeBytes - failure.pendingBytes < failure.requestedBytes) {
        return failure.privateFreeBytes >= failure.pendingBytes
                   ? "The unused memory is in a private pool, such as a CUDA graph's, which serves nothing else. "
                     "Capture fewer or smaller graphs, or let them share one pool."
                   : "The unused memory was freed, but waits for another stream. Let the host run less far ahead, or "
                     "replace record_stream by a wait for that stream.";
    }
    if (failure.largestFreeBlockBytes >= failure.requestedBytes)
        return "A large enough block was free, but the allocator keeps each for its own stream and size. Allocate on "
               "fewer streams, and leave max_split_size_mb unset.";
    if (isExpandable)
        return "Enough was free, but between live blocks, and segments are expandable already. Make long-lived tensors "
               "before short-lived ones, or hold less: " +
               holdLess;
    return "Enough was free, but not in one piece. Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.";
}

std::optional<Finding> failureIn(const Profile& profile, const Pool& pool)
{
    if (pool.counter().failures.empty())
        return std::nullopt;
    const OutOfMemory& failure = pool.counter().failures.back();
    return Finding{
        .kind = "out_of_memory",
        .title = fmt::format("{} ran out of memory", pool.name),
        .evidence = fmt::format("{} failed. The last {}, while {} was in use.",
                                units::counted(std::ssize(pool.counter().failures), "request"), describe(failure),
                                units::bytes(static_cast<double>(pool.bytesAt(failure.sample)))),
        .advice = adviceOn(failure, pool.isExpandable()),
        .place = {frameLabel(profile, functionOf(profile, failure.op))},
        .bytesAtStake = static_cast<double>(failure.requestedBytes),
        .isFatal = true,
        .link = linkTo(pool, {Instant::Kind::Time, Wide{pool.timeOf(failure.sample)} * profile.picosPerTick()}),
    };
}

} // namespace

std::vector<Finding> findOutOfMemory(const Inspection& inspection)
{
    return findInFullestPool(inspection, failureIn);
}

} // namespace opscope
