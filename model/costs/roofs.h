#pragma once

#include "costs/cost_index.h"
#include "costs/device_table.h"
#include "costs/peak_choice.h"
#include "measures/cost_sums.h"

namespace opscope {

/// The limits of each device of a recording. Flags come first, then the user's table, then what the recording states,
/// and then the built-in table. A device that none of them knows has no limits; none is guessed.
class Roofs {
public:
    Roofs(const Profile& profile, const CostIndex& costs, const PeakChoice& choice);

    const Peaks& of(DeviceId device) const { return m_peaks[device]; }
    /// It is 0 if it is unknown.
    double teraflopsOf(DeviceId device, std::optional<NumberType> type) const
    {
        return type ? of(device)[*type] : m_anyTeraflops[device];
    }
    /// The device that did the work.
    DeviceId deviceOf(const CostedSlice& costed) const;
    /// `float` that beats its device's fp32 peak is TF32, whatever its kernel is called.
    std::optional<NumberType> arithmeticOf(const CostedSlice& costed) const;
    /// All of the run's work, set against its device's limits.
    CostSums sumsOf(const CostedSlice& costed) const { return sumsOf(costed, 1, costed.ticks); }
    /// The part of that which one of its kernels does.
    CostSums sumsOf(const CostedSlice& costed, const CostIndex::KernelShare& share) const;

private:
    CostSums sumsOf(const CostedSlice& costed, double fraction, Ticks ticks) const;

    const Profile& m_profile;
    const CostIndex& m_costs;
    Column<DeviceId, Peaks> m_peaks;
    /// For arithmetic of an unknown type, which only a flag can give a peak.
    Column<DeviceId, double> m_anyTeraflops;
};

/// Null if the table does not know the GPU.
const DeviceEntry* findDevice(const DeviceTable& table, const Profile& profile, const Gpu& gpu);
/// The figures for a GPU without the user's table and flags.
Peaks knownPeaksOf(const Profile& profile, const Gpu& gpu);

} // namespace opscope
