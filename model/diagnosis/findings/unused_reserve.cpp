#include "base/memo.h"
#include "base/units.h"
#include "diagnosis/findings/pool_findings.h"
#include "passes/work_names.h"

#include <fmt/format.h>

namespace opscope {
namespace {

bool replaysGraphs(const Profile& profile)
{
    Memo<StringId, bool> launchesGraph;
    return std::ranges::any_of(profile.ops, [&](const Op& op) {
        return op.role == OpRole::RuntimeCall && launchesGraph.get(op.type, [&] {
            return purposeOfCall(profile.strings[op.type]) == CallPurpose::StartGraph;
        });
    });
}

std::optional<Finding> unusedReserveIn(const Profile& profile, const Pool& pool)
{
    constexpr double kLeastRatio = 1.5;
    constexpr double kLeastBytes = 500e6;
    if (!pool.counter().reserved)
        return std::nullopt;
    const std::vector<Sample>& samples = profile.counters[pool.counter().reserved].samples;
    const double reserved = std::ranges::max(samples, {}, &Sample::value).value;
    const std::optional<AllocatorFacts>& allocator = pool.counter().allocator;
    const auto peak = static_cast<double>(allocator ? allocator->mostUnavailableBytes : pool.bytesAt(pool.peak()));
    // A trace does not tell a graph's private pool from the rest of the reserve.
    if (reserved < kLeastRatio * peak || reserved - peak < kLeastBytes || replaysGraphs(profile))
        return std::nullopt;
    const bool isAllLive = peak == static_cast<double>(pool.bytesAt(pool.peak()));
    return Finding{
        .kind = "fragmentation",
        .title = "Far more memory is reserved than is used",
        .evidence =
            fmt::format("{} reserves {}, and at most {} is in use{}. {}", pool.name, units::bytes(reserved),
                        units::bytes(peak), isAllLive ? "" : ", in a graph's private pool or held by another stream",
                        reserved > samples.front().value
                            ? "The reserve grows during the recording, so its free parts are fragmented."
                            : "That is fragmentation, or is left from a higher peak before the recording."),
        .advice = fmt::format("If memory is short, {}keep shapes the same from step to step.",
                              pool.isExpandable() ? "" : "set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True, and "),
        .bytesAtStake = reserved - peak,
        .link = linkTo(pool),
    };
}

} // namespace

std::vector<Finding> findUnusedReserve(const Inspection& inspection)
{
    return findInFullestPool(inspection, unusedReserveIn);
}

} // namespace opscope
