#pragma once

#include "profile/profile.h"
#include "profile/profile_index.h"

namespace opscope {

/// One state of a pool of memory: the position of a point of its curve. Several may share a time.
using Moment = std::uint32_t;

/// One allocator's memory over time. What is alive at any moment is found at a cost that follows how much that is, and
/// not how many allocations there are.
class Pool {
public:
    struct Block {
        Moment birth = 0;
        /// The first moment at which it is gone; `kNoIndex` if there is none.
        Moment death = kNoIndex;
        /// TensorFlow 1's releases cannot be paired with their blocks, and are blocks of negative size.
        std::int64_t bytes = 0;
        /// None for memory that was taken outside any op.
        OpId op;
    };

    /// The counter must have samples or allocations, and the profile must outlive the pool.
    /// `stepStarts` has the start of every step, sorted.
    Pool(const Profile& profile, CounterId counter, std::span<const Ticks> stepStarts);

    RankId rank;

    /// Such as `gpu:0`, with the allocator's name if the device has several.
    std::string name;
    /// By birth.
    std::vector<Block> blocks;

    const Counter& counter() const { return m_counter; }
    /// It is never empty.
    std::span<const Sample> curve() const { return m_ownCurve.empty() ? m_counter.samples : m_ownCurve; }
    Ticks timeOf(Moment moment) const { return curve()[moment].time; }
    std::int64_t bytesAt(Moment moment) const;
    /// None if it was not recorded.
    std::optional<std::int64_t> reservedAt(Ticks time) const;

    /// The state that holds at `time`, once all of its events are over. Before the first event it is the first.
    Moment momentAt(Ticks time) const;
    /// The highest state from `time.start` to `time.end`, both included. It is the first of them, if it is reached
    /// again.
    Moment peakIn(Interval time) const;
    Moment peak() const { return m_peak; }

    /// Positions in `blocks`. What they leave of `bytesAt` was there before the recording.
    std::vector<std::uint32_t> aliveAt(Moment moment) const;

private:
    void sumGraphRecords(std::span<const Ticks> restarts);
    Moment highestOf(Moment first, Moment last) const;

    const Counter& m_counter;
    const Counter* m_reserved;
    /// Only for TensorFlow 1.
    std::vector<Sample> m_ownCurve;
    Moment m_peak = 0;
    /// The positions of the blocks, in groups of neighbours. Each group is sorted with the last to die first.
    std::vector<std::uint32_t> m_byDeath;
};

/// The pools of a recording, fullest first.
struct Pools : std::vector<Pool> {
    explicit Pools(const Profile& profile);

    /// Old versions of TensorFlow 1 record only variables, whose sum would be no true peak.
    static bool isPool(const Counter& counter);
};

/// The states between the steps of the pool's rank, from after the first step on, since that one fills caches and
/// replaces what was there before. Each is one step after the one before. There are none unless there are two.
std::vector<Moment> momentsBetweenSteps(const Profile& profile, const Pool& pool);

const Pools& poolsOf(const ProfileIndex& index);

} // namespace opscope
