#pragma once

#include "profile/slices.h"
#include "timeline/time_scale.h"

namespace opscope {

/// One slice, or several that share a pixel.
struct Block {
    Ticks start = 0;
    Ticks end = 0;
    /// The longest of them.
    SliceId slice;
};

/// Slices that do not overlap, in order of time, with coarser copies that keep the cost of a frame in step with its
/// pixels. Each copy merges the short slices in buckets of a power of two ticks, and is a quarter of the one before.
class SliceRow {
public:
    std::vector<SliceId> slices;

    /// Call once `slices` is complete.
    void buildLevels(const Slices& all);
    /// Appends what is to be seen in `widthPx` pixels, at most about two blocks a pixel.
    void collect(const Slices& all, const TimeScale& scale, double widthPx, std::vector<Block>& out) const;
    /// The slice nearest to `time`, if it is within `slack`.
    SliceId nearest(const Slices& all, Ticks time, Ticks slack) const;
    /// The slice `offset` places after `slice`, which must be in this row; none past either end.
    SliceId neighbour(SliceId slice, std::ptrdiff_t offset) const;

private:
    struct Level {
        int bucketBits = 0;
        std::vector<Block> blocks;
    };
    std::vector<Level> m_levels;
};

} // namespace opscope
