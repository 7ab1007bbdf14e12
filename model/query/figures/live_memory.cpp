#include "query/figures/live_memory.h"

#include "base/errors.h"
#include "base/text.h"
#include "base/unicode.h"
#include "memory/purposes.h"
#include "profile/intervals.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace opscope {
namespace {

bool countsDeviceOf(const Pool& pool, const Profile& profile, const Accounting& accounting)
{
    return accounting.passesAll() ||
           accounting.matchesDevice(profile.strings[profile.devices[pool.counter().device].name]);
}

const Pool& choosePool(const ProfileIndex& index, const Options& options)
{
    const Pools& pools = poolsOf(index);
    const Accounting accounting(index.profile(), options.accountTypes);
    std::vector<std::string> names;
    for (const Pool& pool : pools) {
        if (options.pool.empty() ? countsDeviceOf(pool, index.profile(), accounting) : pool.name == options.pool)
            return pool;
        names.push_back(pool.name);
    }
    if (!options.pool.empty())
        throw UsageError(unicode::printable(
            fmt::format("there is no pool {}; the pools are {}", options.pool, text::someOf(names, 8))));
    return pools.front();
}

/// Finds the innermost node that a block's bytes go to.
class BlockPlaces {
public:
    BlockPlaces(const MeasuredTree& measured, const Pool& pool, const Options& options)
        : m_accounting(*measured.accounting),
          m_countsDevice(countsDeviceOf(pool, measured.index->profile(), m_accounting)),
          m_nodeOfOp(measured.index->profile().ops.size(), ViewTree::root())
    {
        const ViewTree& tree = *measured.tree;
        for (const NodeId node : tree.nodes.ids()) {
            const NodeId parent = tree.nodes[node].parent;
            // An op that is in several groups of its row, such as shapes, stays with the row.
            for (const OpId op : tree.membersOf(node))
                m_nodeOfOp[op] =
                    m_nodeOfOp[op] == ViewTree::root() || (m_nodeOfOp[op] == parent && options.groupBy == Grouping::Op)
                        ? node
                        : m_nodeOfOp[op];
            const std::string_view label = parent == ViewTree::root() ? tree.labels[tree.nodes[node].label] : "";
            if (label == kBeforeRecordingRow)
                m_before = node;
            else if (label == kOutsideOpsRow)
                m_outside = node;
        }
        if (measured.view->rows == View::Rows::Blocks && options.memoryBy == MemoryBy::Class)
            m_purposes = &purposesOf(*measured.index, pool);
    }

    /// Returns the block's node, or none if the filter does not count the block.
    NodeId of(const Pool::Block& block) const
    {
        if (!m_countsDevice && !(block.op && m_accounting.counts(block.op)))
            return {};
        if (m_purposes != nullptr)
            return NodeId(1 + static_cast<std::size_t>(m_purposes->of(block)));
        return block.op ? m_nodeOfOp[block.op] : m_outside;
    }

    NodeId ofEarlierMemory() const { return m_countsDevice ? m_before : NodeId(); }

private:
    const Accounting& m_accounting;
    bool m_countsDevice;
    Column<OpId, NodeId> m_nodeOfOp;
    NodeId m_before = ViewTree::root();
    NodeId m_outside = ViewTree::root();
    const Purposes* m_purposes = nullptr;
};

/// Adds the bytes that are alive at `moment`, multiplied by `sign`, to `bytes`. Returns the blocks that were counted.
std::vector<LiveMemory::Placed> addAlive(const Pool& pool, Moment moment, const BlockPlaces& places, double sign,
                                         Column<NodeId, double>& bytes)
{
    std::vector<LiveMemory::Placed> placed;
    auto rest = static_cast<double>(pool.bytesAt(moment));
    for (const std::uint32_t position : pool.aliveAt(moment)) {
        const Pool::Block& block = pool.blocks[position];
        rest -= static_cast<double>(block.bytes);
        if (const NodeId node = places.of(block)) {
            bytes[node] += sign * static_cast<double>(block.bytes);
            placed.push_back({position, node});
        }
    }
    if (const NodeId node = places.ofEarlierMemory())
        bytes[node] += sign * rest;
    return placed;
}

} // namespace

std::optional<LiveMemory> chooseMemory(const ProfileIndex& index, const Options& options, const Period& period)
{
    const Profile& profile = index.profile();
    if (poolsOf(index).empty())
        return std::nullopt;
    const Pool& pool = choosePool(index, options);
    LiveMemory memory{&pool, {0, std::max(profile.end, pool.curve().back().time)}};
    if (const StepId step = period.step()) {
        const RankStep* ofRank = profile.steps.of(pool.rank, step);
        memory.interval = ofRank != nullptr ? ofRank->extent : profile.steps[step].extent;
    }
    if (period.range())
        memory.interval = overlapOf(memory.interval, *period.range());
    memory.peak = pool.peakIn(memory.interval);

    const auto time = static_cast<Ticks>(
        std::clamp<Wide>(options.at.picos / profile.picosPerTick(), 0, std::max(profile.end, memory.interval.end) + 1));
    if (options.at.kind == Instant::Kind::Time)
        memory.moment = pool.peakIn({time, time});
    else
        memory.moment = options.at.kind == Instant::Kind::Peak ? memory.peak : pool.momentAt(memory.interval.end);
    return memory;
}

Column<NodeId, double> measureMemory(MeasuredTree& measured, const Measure& measure, const Options& options,
                                     const Period& period)
{
    std::optional<LiveMemory> memory =
        measured.view->splitsOps() ? std::nullopt : chooseMemory(*measured.index, options, period);
    const bool isGrowth = measure.key == kGrowthKey;
    const std::vector<Moment> between =
        memory && isGrowth ? momentsBetweenSteps(measured.index->profile(), *memory->pool) : std::vector<Moment>();
    const bool isKnown = memory && (!isGrowth || !between.empty());
    Column<NodeId, double> bytes(measured.tree->nodes.size(), isKnown ? 0 : NAN);
    if (!isKnown)
        return bytes;

    const Pool& pool = *memory->pool;
    const BlockPlaces places(measured, pool, options);
    if (isGrowth) {
        addAlive(pool, between.back(), places, 1, bytes);
        addAlive(pool, between.front(), places, -1, bytes);
    } else {
        memory->blocks = addAlive(pool, memory->moment, places, 1, bytes);
        measured.memory = std::make_shared<const LiveMemory>(std::move(*memory));
    }
    for (const NodeId node : bytes.ids()) {
        if (bytes[node] == 0)
            continue;
        bytes[node] /= isGrowth ? static_cast<double>(between.size() - 1) : 1;
        measured.accounted[node] = 1;
        if (const NodeId row = measured.tree->nodes[node].parent; row && measured.view->isList())
            measured.accounted[row] = 1;
    }
    return bytes;
}

std::string describe(const OutOfMemory& failure)
{
    std::vector<std::string> parts;
    const auto add = [&](std::optional<std::int64_t> bytes, std::string_view what) {
        if (bytes)
            parts.push_back(fmt::format("{} {}", units::bytes(static_cast<double>(*bytes)), what));
    };
    add(failure.deviceFreeBytes, "free on the device");
    add(failure.reservedFreeBytes, "reserved and unused");
    if (failure.privateFreeBytes > 0)
        add(failure.privateFreeBytes, "of that in private pools");
    if (failure.pendingBytes > 0)
        add(failure.pendingBytes, "of it waiting for another stream");
    add(failure.largestFreeBlockBytes, "in the largest free block");
    return fmt::format("asked for {}{}{}", units::bytes(static_cast<double>(failure.requestedBytes)),
                       parts.empty() ? "" : ", with ", fmt::join(parts, ", "));
}

} // namespace opscope
