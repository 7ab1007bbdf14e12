#include "base/units.h"
#include "diagnosis/findings/pool_findings.h"
#include "query/figures/live_memory.h"

#include <fmt/format.h>

namespace opscope {
namespace {

std::optional<Finding> failureIn(const Profile& profile, const Pool& pool)
{
    if (pool.counter().failures.empty())
        return std::nullopt;
    const OutOfMemory& failure = pool.counter().failures.back();
    const bool wouldFit = failure.reservedFreeBytes >= failure.requestedBytes;
    return Finding{
        .kind = "out_of_memory",
        .title = fmt::format("{} ran out of memory", pool.name),
        .evidence = fmt::format("{} failed. The last {}, while {} was in use.",
                                units::counted(std::ssize(pool.counter().failures), "request"), describe(failure),
                                units::bytes(static_cast<double>(pool.bytesAt(failure.sample)))),
        .advice = wouldFit
                      ? "Enough was free, but not in one piece. Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."
                      : "Hold less at that moment: use a smaller batch, checkpoint activations, or shard the "
                        "optimizer's state.",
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
