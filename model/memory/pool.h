#pragma once

#include "profile/profile.h"
#include "profile/profile_index.h"

namespace opscope {

/// A moment is one state of a pool, given as the position of a point on its curve. Several moments may share a time.
using Moment = std::uint32_t;

/// Holds one allocator's memory over time. The cost of finding the blocks that are alive at a moment follows how many
/// those are, and not how many allocations there are in all.
class Pool {
public:
    struct Block {
        Moment birth = 0;
        /// The first moment at which the block is gone. It is `kNoIndex` if the block is never freed.
        Moment death = kNoIndex;
        /// The block's size. TensorFlow 1's releases cannot be paired with their blocks, so each is a block of negative
        /// size.
        std::int64_t bytes = 0;
        /// The op that allocated the block. It is none for memory that was taken outside any op.
        OpId op;
    };

    /// The counter must have samples or allocations, and the profile must outlive the pool.
    /// `stepStarts` has the start of every step, sorted.
    Pool(const Profile& profile, CounterId counter, std::span<const Ticks> stepStarts);

    RankId rank;
    /// The size of the device's memory. It is none if that was not recorded.
    std::optional<std::int64_t> capacityBytes;

    /// The pool's name, such as `gpu:0`. The allocator's name follows where the device's alone does not tell which it
    /// is.
    std::string name;
    /// The pool's blocks, in order of birth.
    std::vector<Block> blocks;

    const Counter& counter() const { return m_counter; }
    /// Says whether the allocator is known to use expandable segments.
    bool isExpandable() const { return m_counter.allocator && m_counter.allocator->isExpandable; }
    /// Returns the bytes in use at each moment. The curve is never empty.
    std::span<const Sample> curve() const { return m_ownCurve.empty() ? m_counter.samples : m_ownCurve; }
    Ticks timeOf(Moment moment) const { return curve()[moment].time; }
    std::int64_t bytesAt(Moment moment) const;
    /// Returns the bytes that the allocator had reserved at `time`, or none if that was not recorded.
    std::optional<std::int64_t> reservedAt(Ticks time) const;

    /// Returns the state that holds at `time`, once all events at that time are over. An earlier time than the first
    /// event's is taken as that event's time.
    Moment momentAt(Ticks time) const;
    /// Returns the highest state from `time.start` to `time.end`, both included. If that height is reached more than
    /// once, it returns the first such state.
    Moment peakIn(Interval time) const;
    Moment peak() const { return m_peak; }

    /// Returns the positions in `blocks` of those that are alive at the moment. The part of `bytesAt` that they do not
    /// account for was there before the recording.
    std::vector<std::uint32_t> aliveAt(Moment moment) const;

private:
    void sumGraphRecords(std::span<const Ticks> restarts);
    Moment highestOf(Moment first, Moment last) const;

    const Counter& m_counter;
    const Counter* m_reserved;
    /// The curve that is summed from TensorFlow 1's records. It is empty if the counter's own samples are the curve.
    std::vector<Sample> m_ownCurve;
    Moment m_peak = 0;
    /// The positions of the blocks, in groups of neighbours. Each group is sorted with the last to die first.
    std::vector<std::uint32_t> m_byDeath;
};

/// Holds the pools of a recording, with the highest peak first.
struct Pools : std::vector<Pool> {
    explicit Pools(const Profile& profile);

    /// Says whether the counter holds enough to be a pool. Old versions of TensorFlow 1 record only variables, whose
    /// sum would be no true peak.
    static bool isPool(const Counter& counter);
};

/// Returns the pool's states between the steps of its rank, each one step after the one before. They begin after the
/// first step, since that one fills caches and replaces what was there before. The result is either empty or has at
/// least two states.
std::vector<Moment> momentsBetweenSteps(const Profile& profile, const Pool& pool);

const Pools& poolsOf(const ProfileIndex& index);

} // namespace opscope
