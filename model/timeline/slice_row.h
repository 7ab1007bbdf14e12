#pragma once

#include "profile/slices.h"
#include "timeline/time_scale.h"

namespace opscope {

/// A block is drawn for one slice, or for several that share a pixel.
struct Block {
    Ticks start = 0;
    Ticks end = 0;
    /// The longest of the block's slices stands for all of them.
    SliceId slice;
};

/// Holds slices that do not overlap, in order of time. It keeps coarser copies of them, so that the cost of drawing a
/// frame follows its pixels. Each copy merges the short slices in buckets of a power of two ticks, and has at most a
/// quarter of the blocks of the one before.
class SliceRow {
public:
    std::vector<SliceId> slices;

    /// Builds the coarser copies. Call it once `slices` is complete.
    void buildLevels(const Slices& all);
    /// Appends what is to be seen in `widthPx` pixels, at most about two blocks a pixel.
    void collect(const Slices& all, const TimeScale& scale, double widthPx, std::vector<Block>& out) const;
    /// Returns the slice nearest to `time`, or none if it is more than `slack` away.
    SliceId nearest(const Slices& all, Ticks time, Ticks slack) const;
    /// Returns the slice `offset` places after `slice`, which must be in this row. The result is none past either end.
    SliceId neighbour(SliceId slice, std::ptrdiff_t offset) const;

private:
    struct Level {
        int bucketBits = 0;
        std::vector<Block> blocks;
    };
    std::vector<Level> m_levels;
};

} // namespace opscope
