#pragma once

#include "costs/cost_index.h"
#include "costs/device_table.h"
#include "costs/peak_choice.h"
#include "measures/cost_sums.h"

namespace opscope {

/// Holds the limits of each device of a recording. Flags come first, then the user's table, then what the recording
/// states, and then the built-in table. A device that none of them knows has no limits, and none are guessed.
class Roofs {
public:
    Roofs(const Profile& profile, const CostIndex& costs, const PeakChoice& choice);

    const Peaks& of(DeviceId device) const { return m_peaks[device]; }
    /// Returns the device's peak for this type of number, or 0 if the peak is unknown.
    double teraflopsOf(DeviceId device, std::optional<NumberType> type) const
    {
        return type ? of(device)[*type] : m_anyTeraflops[device];
    }
    /// Returns the device that did the slice's work.
    DeviceId deviceOf(const CostedSlice& costed) const;
    /// Returns the type of number that the slice computed in. A `float` matmul that beats its device's fp32 peak used
    /// TF32, whatever its kernel is called.
    std::optional<NumberType> arithmeticOf(const CostedSlice& costed) const;
    /// Returns the slice's flops. They are NaN if they are unknown, or if their rate shows that the count is wrong.
    double flopsOf(const CostedSlice& costed) const;
    /// Returns all of the slice's work, set against its device's limits.
    CostSums sumsOf(const CostedSlice& costed) const { return sumsOf(costed, 1, costed.ticks); }
    /// Returns the part of the slice's work that one of its kernels does, set against the device's limits.
    CostSums sumsOf(const CostedSlice& costed, const CostIndex::KernelShare& share) const;

private:
    CostSums sumsOf(const CostedSlice& costed, double fraction, Ticks ticks) const;
    /// Each returns how many times faster than its device the slice would be if it took `ticks`. That is 0 or NaN if it
    /// cannot be told.
    double flopsOverLimit(const CostedSlice& costed, double ticks) const;
    double bytesOverLimit(const CostedSlice& costed, double ticks) const;

    const Profile& m_profile;
    const CostIndex& m_costs;
    Column<DeviceId, Peaks> m_peaks;
    /// What each device cannot exceed. A user may choose lower peaks to measure against, which do not lower these.
    Column<DeviceId, Peaks> m_limits;
    /// Each device's peak for arithmetic of an unknown type. Only a flag can give one, and otherwise it is 0.
    Column<DeviceId, double> m_anyTeraflops;
};

/// Returns the first entry that fits the GPU, or null if the table does not know it.
const DeviceEntry* findDevice(const DeviceTable& table, const Profile& profile, const Gpu& gpu);
/// Returns the GPU's peaks from the recording and the built-in table, without the user's table and flags. A
/// partition of a GPU has its share of the whole's arithmetic.
Peaks knownPeaksOf(const Profile& profile, const Gpu& gpu);

} // namespace opscope
