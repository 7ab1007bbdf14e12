#include "timeline/slice_row.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace opscope {
namespace {

/// A level with no more blocks than this is cheap to draw, so it gets no coarser one.
constexpr std::size_t kFewBlocks = 512;

Block blockOf(const Slices& all, SliceId slice)
{
    return {all.start[slice], all.end(slice), slice};
}

/// Returns how many bits a bucket needs before `a` and `b` are both shorter than it and start in the same one.
int bitsToMerge(const Block& a, const Block& b)
{
    // Two starts share a bucket once it has more bits than the highest one in which they differ.
    const Ticks differingBits = a.start ^ b.start;
    const Ticks longest = std::max(a.end - a.start, b.end - b.start);
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(differingBits | longest)));
}

/// Returns the fewest bits of a bucket that merge `count` blocks down to a quarter. Here and below, `at(i)`
/// gives block `i`.
template <class At>
int bitsForAQuarter(std::size_t count, At at)
{
    // For each number of bits from 0 to 64, this counts the neighbours that first merge at it.
    std::array<std::size_t, 65> merges{};
    for (std::size_t i = 1; i < count; ++i)
        ++merges[static_cast<std::size_t>(bitsToMerge(at(i - 1), at(i)))];
    std::size_t bits = 0;
    std::size_t blocksLeft = count - merges[0];
    while (blocksLeft > count / 4) {
        ++bits;
        blocksLeft -= merges[bits];
    }
    return static_cast<int>(bits);
}

template <class At>
std::vector<Block> merged(const Slices& all, std::size_t count, At at, int bits)
{
    std::vector<Block> blocks{at(0)};
    for (std::size_t i = 1; i < count; ++i) {
        const Block next = at(i);
        if (bitsToMerge(at(i - 1), next) > bits) {
            blocks.push_back(next);
            continue;
        }
        blocks.back().end = next.end;
        if (all.duration[next.slice] > all.duration[blocks.back().slice])
            blocks.back().slice = next.slice;
    }
    blocks.shrink_to_fit();
    return blocks;
}

/// Returns the first position from `from` on whose block ends at or after `time`. It is cheap when that
/// position is near.
template <class At>
std::size_t gallop(std::size_t from, std::size_t count, At at, Ticks time)
{
    std::size_t stride = 1;
    for (; from + stride <= count && at(from + stride - 1).end < time; stride *= 2)
        from += stride;
    for (; stride > 0; stride /= 2) {
        if (from + stride <= count && at(from + stride - 1).end < time)
            from += stride;
    }
    return from;
}

template <class At>
void collectFrom(std::size_t count, At at, const TimeScale& scale, double widthPx, std::vector<Block>& out)
{
    const Ticks last = scale.timeAt(widthPx);
    for (std::size_t i = gallop(0, count, at, scale.origin); i < count && at(i).start <= last;) {
        const Block block = at(i);
        out.push_back(block);
        ++i;
        // A narrow block paints its whole pixel, so the others that end in that pixel are skipped.
        if (static_cast<double>(block.end - block.start) < scale.ticksPerPx) {
            const Ticks pixelEnd = scale.timeAt(std::floor(scale.xOf(block.end)) + 1);
            i = gallop(i, count, at, pixelEnd + 1);
        }
    }
}

} // namespace

void SliceRow::buildLevels(const Slices& all)
{
    const auto addLevel = [&](std::size_t count, auto at) {
        const int bits = bitsForAQuarter(count, at);
        Level level{bits, merged(all, count, at, bits)};
        m_levels.push_back(std::move(level));
    };
    slices.shrink_to_fit();
    if (slices.size() > kFewBlocks)
        addLevel(slices.size(), [&](std::size_t i) { return blockOf(all, slices[i]); });
    while (!m_levels.empty() && m_levels.back().blocks.size() > kFewBlocks)
        addLevel(m_levels.back().blocks.size(), [&](std::size_t i) { return m_levels.back().blocks[i]; });
}

void SliceRow::collect(const Slices& all, const TimeScale& scale, double widthPx, std::vector<Block>& out) const
{
    // The coarsest level whose buckets are no wider than a pixel looks the same as the slices themselves.
    const auto level = std::find_if(m_levels.rbegin(), m_levels.rend(),
                                    [&](const Level& l) { return std::ldexp(1.0, l.bucketBits) <= scale.ticksPerPx; });
    if (level == m_levels.rend()) {
        const auto sliceAt = [&](std::size_t i) { return blockOf(all, slices[i]); };
        collectFrom(slices.size(), sliceAt, scale, widthPx, out);
        return;
    }
    const auto blockAt = [&](std::size_t i) { return level->blocks[i]; };
    collectFrom(level->blocks.size(), blockAt, scale, widthPx, out);
}

SliceId SliceRow::nearest(const Slices& all, Ticks time, Ticks slack) const
{
    const auto after =
        std::partition_point(slices.begin(), slices.end(), [&](SliceId slice) { return all.start[slice] <= time; });
    const Ticks far = std::numeric_limits<Ticks>::max();
    const Ticks toEarlier = after == slices.begin() ? far : std::max<Ticks>(time - all.end(*(after - 1)), 0);
    const Ticks toLater = after == slices.end() ? far : all.start[*after] - time;
    if (slices.empty() || std::min(toEarlier, toLater) > slack)
        return {};
    return toEarlier <= toLater ? *(after - 1) : *after;
}

SliceId SliceRow::neighbour(SliceId slice, std::ptrdiff_t offset) const
{
    const std::ptrdiff_t position = std::lower_bound(slices.begin(), slices.end(), slice) - slices.begin() + offset;
    return position >= 0 && position < std::ssize(slices) ? slices[static_cast<std::size_t>(position)] : SliceId();
}

} // namespace opscope
