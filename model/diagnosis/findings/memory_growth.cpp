#include "base/units.h"
#include "diagnosis/findings/pool_findings.h"

#include <fmt/format.h>
#include <map>

namespace opscope {
namespace {

std::optional<Finding> growthIn(const Profile& profile, const Pool& pool)
{
    // One increase may be a cache that fills, and a few kept scalars never matter.
    constexpr std::size_t kFewestIncreases = 2;
    constexpr double kLeastBytesInStep = 100e3;
    // A pool that grows in every step has an event in each. Checking that first saves a pass over the steps for each of
    // what may be many idle pools.
    if (pool.curve().size() + 1 < profile.steps.of(pool.rank).size())
        return std::nullopt;
    const std::vector<Moment> between = momentsBetweenSteps(profile, pool);
    const auto doesNotGrow = [&](Moment a, Moment b) { return pool.bytesAt(b) <= pool.bytesAt(a); };
    if (between.size() <= kFewestIncreases || std::ranges::adjacent_find(between, doesNotGrow) != between.end())
        return std::nullopt;
    const auto steps = static_cast<double>(between.size() - 1);
    const double growth =
        (static_cast<double>(pool.bytesAt(between.back())) - static_cast<double>(pool.bytesAt(between.front()))) /
        steps;
    if (growth < kLeastBytesInStep)
        return std::nullopt;

    std::map<OpId, double> byOp;
    for (const Moment moment : {between.front(), between.back()}) {
        for (const std::uint32_t block : pool.aliveAt(moment))
            byOp[pool.blocks[block].op] +=
                static_cast<double>(pool.blocks[block].bytes) / (moment == between.back() ? steps : -steps);
    }
    std::map<FrameId, double> byFunction{{FrameId(), 0}};
    for (const auto& [op, bytes] : byOp)
        byFunction[functionOf(profile, op)] += bytes;
    const auto [function, bytes] =
        *std::ranges::max_element(byFunction, {}, [](const auto& entry) { return entry.second; });
    const std::string frame = frameLabel(profile, function);
    return Finding{
        .kind = "memory_growth",
        .title = "Memory grows with every step",
        .evidence = fmt::format("{} holds {} more after each of {} than after the one before.{}", pool.name,
                                units::bytes(growth), units::counted(std::ssize(between) - 1, "step"),
                                function ? fmt::format(" Of that, {} is made in {}.", units::bytes(bytes), frame) : ""),
        .advice =
            "Unless it is meant to grow, as a cache of keys and values is, stop keeping those tensors, or keep their "
            "item() or a copy on the host. A kept loss holds its whole graph.",
        .place = {frame},
        .bytesAtStake = growth,
        .link = linkTo(pool, {Instant::Kind::End}).with([](Options& options) { options.orderBy = kGrowthKey; }),
    };
}

} // namespace

std::vector<Finding> findMemoryGrowth(const Inspection& inspection)
{
    return findInFullestPool(inspection, growthIn);
}

} // namespace opscope
