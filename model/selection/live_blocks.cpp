#include "selection/live_blocks.h"

#include "base/unicode.h"
#include "profile/flow_index.h"
#include "profile/frames.h"
#include "query/figures/live_memory.h"

#include <fmt/format.h>

namespace opscope {
namespace {

ListedBlock describeBlock(const Profile& profile, const Pool& pool, std::uint32_t position)
{
    constexpr int kMostFrames = 16;
    const Pool::Block& block = pool.blocks[position];
    const Ticks birth = pool.timeOf(block.birth);
    const auto timeText = [&](Ticks ticks) {
        return profile.lacksTimes ? units::counted(ticks, "event") : units::time(profile.micros(ticks));
    };
    ListedBlock listed{.size = units::bytes(static_cast<double>(block.bytes)),
                       .birth = profile.lacksTimes ? units::grouped(birth) : timeText(birth),
                       .lifetime = block.death == kNoIndex ? "to the end" : timeText(pool.timeOf(block.death) - birth),
                       .owner = std::string(block.op ? profile.strings[profile.ops[block.op].type] : kOutsideOpsRow),
                       .op = block.op,
                       .birthTime = birth};
    listed.details = units::counted(block.bytes, "byte");
    if (!pool.counter().isLedger)
        listed.lifetime = "not recorded";
    else if (const std::optional<std::int64_t> address = pool.counter().allocations[position].address)
        listed.details += fmt::format(" at {:#x}", static_cast<std::uint64_t>(*address));
    StackId stack = block.op ? profile.codeStack(block.op) : StackId();
    for (int count = 0; stack && count < kMostFrames; stack = profile.stacks[stack].parent, ++count)
        listed.details += "\n" + unicode::printable(unicode::shortened(
                                     labelOf(profile, profile.stacks[stack].frame, FrameLabel::Whole), 100));
    return listed;
}

} // namespace

std::vector<ListedBlock> largestBlocksOf(const Report& report, RowId row)
{
    constexpr std::size_t kMostListed = 100;
    const Pool& pool = *report.memory->pool;
    std::vector<std::uint32_t> positions;
    for (const LiveMemory::Placed& placed : report.memory->blocks) {
        if (report.tree->holds(report.rows[row].node, placed.node) && pool.blocks[placed.block].bytes > 0)
            positions.push_back(placed.block);
    }
    const auto end = positions.begin() + static_cast<std::ptrdiff_t>(std::min(positions.size(), kMostListed));
    std::ranges::partial_sort(positions, end, {},
                              [&](std::uint32_t each) { return std::pair(-pool.blocks[each].bytes, each); });
    std::vector<ListedBlock> listed;
    for (auto position = positions.begin(); position != end; ++position)
        listed.push_back(describeBlock(report.profile(), pool, *position));
    return listed;
}

Selection selectionOf(const ProfileIndex& index, const ListedBlock& block)
{
    if (!block.op)
        return {};
    const Slices& slices = index.profile().slices;
    SliceId latest;
    for (const SliceId slice : slicesByOpOf(index)[block.op]) {
        if (slices.kind[slice] == SliceKind::Cpu && (!latest || slices.start[slice] <= block.birthTime))
            latest = slice;
    }
    return latest ? Selection::ofSlice(index.profile(), latest) : Selection::ofOp(index.profile(), block.op);
}

} // namespace opscope
