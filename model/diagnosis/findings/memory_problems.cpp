#include "diagnosis/findings/memory_problems.h"

#include "diagnosis/findings/blame.h"
#include "profile/frames.h"
#include "query/figures/live_memory.h"

#include <fmt/format.h>

#include <map>

namespace opscope {
namespace {

std::string bytesText(std::int64_t bytes)
{
    return units::bytes(static_cast<double>(bytes));
}

FrameId functionOf(const Profile& profile, OpId op)
{
    return op ? ownFrame(profile, profile.codeStack(op)) : FrameId();
}

Link linkTo(const Pool& pool, std::vector<std::string> words = {})
{
    words.insert(words.end(), {"-pool", pool.name});
    return {&kMemoryView, std::move(words)};
}

std::optional<Finding> findFailure(const Profile& profile, const Pool& pool)
{
    if (pool.counter().failures.empty())
        return std::nullopt;
    const OutOfMemory& failure = pool.counter().failures.back();
    const bool wouldFit = failure.reservedFreeBytes >= failure.requestedBytes;
    return Finding{
        .kind = std::string(kOutOfMemoryKind),
        .title = fmt::format("{} ran out of memory", pool.name),
        .evidence = fmt::format("{} failed. The last {}, while {} was in use.",
                                units::counted(std::ssize(pool.counter().failures), "request"), describe(failure),
                                bytesText(pool.bytesAt(failure.sample))),
        .advice = wouldFit
                      ? "Enough was free, but not in one piece. Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."
                      : "Hold less at that moment: use a smaller batch, checkpoint activations, or shard the "
                        "optimizer's state.",
        .frame = frameLabel(profile, functionOf(profile, failure.op)),
        .bytesAtStake = static_cast<double>(failure.requestedBytes),
        .link = linkTo(pool, {"-at", units::exactMicros(pool.timeOf(failure.sample), profile.ticksPerMicro)}),
    };
}

std::optional<Finding> findGrowth(const Profile& profile, const Pool& pool)
{
    // One increase may be a cache that fills, and a few kept scalars never matter.
    constexpr std::size_t kFewestIncreases = 2;
    constexpr double kLeastBytesInStep = 100e3;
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
        .frame = frame,
        .bytesAtStake = growth,
        .link = linkTo(pool, {"-at", "end", "-order_by", std::string(kGrowthKey)}),
    };
}

std::optional<Finding> findUnusedReserve(const Profile& profile, const Pool& pool)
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

/// The highest that the pool would be without the blocks of one op.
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

std::optional<Finding> findSpike(const Profile& profile, const Pool& pool)
{
    // A short life is this share of a step, or of a recording without steps.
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
                                profile.strings[profile.ops[largest->op].type], bytesText(largest->bytes), pool.name,
                                profile.lacksTimes ? units::counted(life, "event") : units::time(profile.micros(life)),
                                units::bytes(peak), units::bytes(peak - saving)),
        .advice = "Compute it in chunks or in place, or use a fused op that never writes it out.",
        .frame = frameLabel(profile, functionOf(profile, largest->op)),
        .bytesAtStake = saving,
        .link = linkTo(pool),
    };
}

} // namespace

std::vector<Finding> findMemoryProblems(const ProfileIndex& index, const Progress& progress)
{
    std::vector<Finding> findings;
    for (const auto rule : {findFailure, findGrowth, findSpike, findUnusedReserve}) {
        for (const Pool& pool : poolsOf(index)) {
            progress.check();
            if (std::optional<Finding> finding = rule(index.profile(), pool)) {
                findings.push_back(std::move(*finding));
                break;
            }
        }
    }
    return findings;
}

} // namespace opscope
