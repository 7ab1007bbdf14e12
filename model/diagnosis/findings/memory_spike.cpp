#include "base/units.h"
#include "diagnosis/findings/pool_findings.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// Returns the peak in bytes that the pool would have without the blocks of `op`.
double peakWithout(const Pool& pool, OpId op)
{
    std::vector<std::pair<Moment, std::int64_t>> changes;
    for (const Pool::Block& block : pool.blocks) {
        if (block.op == op)
            changes.insert(changes.end(), {{block.birth, block.bytes}, {block.death, -block.bytes}});
    }
    std::ranges::sort(changes);
    double peak = 0;
    double ofOp = 0;
    auto change = changes.begin();
    for (Moment moment = 0; moment < pool.curve().size(); ++moment) {
        for (; change != changes.end() && change->first == moment; ++change)
            ofOp += static_cast<double>(change->second);
        peak = std::max(peak, pool.curve()[moment].value - ofOp);
    }
    return peak;
}

std::optional<Finding> spikeIn(const Profile& profile, const Pool& pool)
{
    // A block is short-lived if it lives for less than this share of a step, or of a recording without steps.
    constexpr double kShortShare = 0.05;
    constexpr double kLeastShareOfPeak = 0.15;
    constexpr double kLeastBytes = 100e6;
    const double stepTicks = static_cast<double>(pool.curve().back().time - pool.timeOf(0)) /
                             static_cast<double>(std::max<std::size_t>(profile.steps.size(), 1));
    const Pool::Block* largest = nullptr;
    for (const std::uint32_t position : pool.aliveAt(pool.peak())) {
        const Pool::Block& block = pool.blocks[position];
        const bool isShortLived =
            block.death != kNoIndex &&
            static_cast<double>(pool.timeOf(block.death) - pool.timeOf(block.birth)) < kShortShare * stepTicks;
        if (isShortLived && block.op && (largest == nullptr || block.bytes > largest->bytes))
            largest = &block;
    }
    if (largest == nullptr || !pool.counter().isLedger)
        return std::nullopt;
    const auto peak = static_cast<double>(pool.bytesAt(pool.peak()));
    const double saving = std::min(peak - peakWithout(pool, largest->op), static_cast<double>(largest->bytes));
    if (saving < std::max(kLeastBytes, kLeastShareOfPeak * peak))
        return std::nullopt;
    const Ticks life = pool.timeOf(largest->death) - pool.timeOf(largest->birth);
    return Finding{
        .kind = "memory_spike",
        .title = "A short-lived tensor sets the peak of memory",
        .evidence = fmt::format("{} takes {} on {} for only {}. Without it the peak of {} would be {}.",
                                profile.strings[profile.ops[largest->op].type],
                                units::bytes(static_cast<double>(largest->bytes)), pool.name,
                                profile.lacksTimes ? units::counted(life, "event") : units::time(profile.micros(life)),
                                units::bytes(peak), units::bytes(peak - saving)),
        .advice = "Compute it in chunks or in place, or use a fused op that never writes it out.",
        .place = {frameLabel(profile, functionOf(profile, largest->op))},
        .bytesAtStake = saving,
        .link = linkTo(pool),
    };
}

} // namespace

std::vector<Finding> findMemorySpike(const Inspection& inspection)
{
    return findInFullestPool(inspection, spikeIn);
}

} // namespace opscope
