#include "base/units.h"
#include "diagnosis/findings/pool_findings.h"

#include <fmt/format.h>

namespace opscope {
namespace {

std::optional<Finding> unusedReserveIn(const Profile& profile, const Pool& pool)
{
    constexpr double kLeastRatio = 1.5;
    constexpr double kLeastBytes = 500e6;
    if (!pool.counter().reserved)
        return std::nullopt;
    const std::vector<Sample>& samples = profile.counters[pool.counter().reserved].samples;
    const double reserved = std::ranges::max(samples, {}, &Sample::value).value;
    const auto peak = static_cast<double>(pool.bytesAt(pool.peak()));
    if (reserved < kLeastRatio * peak || reserved - peak < kLeastBytes)
        return std::nullopt;
    return Finding{
        .kind = "fragmentation",
        .title = "Far more memory is reserved than is used",
        .evidence = fmt::format("{} reserves {}, and at most {} is in use. {}", pool.name, units::bytes(reserved),
                                units::bytes(peak),
                                reserved > samples.front().value
                                    ? "The reserve grows during the recording, so its free parts are fragmented."
                                    : "That is fragmentation, or is left from a higher peak before the recording."),
        .advice = "If memory is short, set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True, and keep shapes the same "
                  "from step to step.",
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
