#include "schedule/utilisation.h"

#include "costs/roofs.h"

#include <map>

namespace opscope {
namespace {

/// Tells which accelerator a kernel ran on, and how much of the kernel lies in the windows of that accelerator's rank.
class KernelPlaces {
public:
    KernelPlaces(const Profile& profile, const std::vector<AcceleratorUse>& accelerators, const Coverage& coverage)
        : m_profile(profile), m_positions(profile.devices.size())
    {
        for (const RankId id : profile.ranks.ids()) {
            const RankCoverage* rank = coverageOfRank(coverage, id);
            m_windows.push_back(rank != nullptr ? rank->windows() : IntervalSet({}));
        }
        std::map<StringId, std::size_t> positionOfName;
        for (const AcceleratorUse& use : accelerators) {
            positionOfName[use.name] = m_rankOfAccelerator.size();
            m_rankOfAccelerator.push_back(use.rank);
        }
        for (const DeviceId device : profile.devices.ids()) {
            if (const auto found = positionOfName.find(profile.devices[device].accelerator);
                found != positionOfName.end())
                m_positions[device] = found->second;
        }
    }

    std::optional<std::size_t> acceleratorOf(SliceId kernel) const
    {
        return m_positions[m_profile.lanes[m_profile.slices.lane[kernel]].device];
    }

    /// Returns the share of the kernel's time that lies in the windows, from 0 to 1. The kernel must have an
    /// accelerator.
    double coveredShare(SliceId kernel) const
    {
        const Interval time{m_profile.slices.start[kernel], m_profile.slices.end(kernel)};
        const Ticks covered = m_windows[m_rankOfAccelerator[*acceleratorOf(kernel)]].covered(time);
        return covered == 0 ? 0 : static_cast<double>(covered) / static_cast<double>(time.length());
    }

private:
    const Profile& m_profile;
    Column<DeviceId, std::optional<std::size_t>> m_positions;
    std::vector<RankId> m_rankOfAccelerator;
    Column<RankId, IntervalSet> m_windows;
};

} // namespace

Utilisation& Utilisation::operator+=(const Utilisation& other)
{
    wallMicros += other.wallMicros;
    flops += other.flops;
    microsAtPeak += other.microsAtPeak;
    kernelMicros += other.kernelMicros;
    microsWithFlops += other.microsWithFlops;
    microsWithPeak += other.microsWithPeak;
    return *this;
}

std::optional<double> Utilisation::teraflopsPerSecond() const
{
    // The other kernels may do flops too, so a rate from a small part of the kernel time says nothing about the whole.
    constexpr double kLeastShareWithFlops = 0.25;
    const bool isKnown = flops > 0 && wallMicros > 0 && microsWithFlops >= kLeastShareWithFlops * kernelMicros;
    return isKnown ? std::optional(flops / wallMicros / kFlopsPerMicroInTeraflop) : std::nullopt;
}

std::optional<double> Utilisation::shareOfPeak() const
{
    // A stray op whose number type has no known peak must not make the figure unknown, but a real part of the work
    // does.
    constexpr double kLeastShareWithPeak = 0.95;
    const bool isKnown =
        microsAtPeak > 0 && teraflopsPerSecond() && microsWithPeak >= kLeastShareWithPeak * microsWithFlops;
    return isKnown ? std::optional(microsAtPeak / wallMicros) : std::nullopt;
}

std::optional<double> Utilisation::shareOfKernelTimeWithFlops() const
{
    return kernelMicros > 0 ? std::optional(microsWithFlops / kernelMicros) : std::nullopt;
}

std::vector<Utilisation> measureUtilisation(const ProfileIndex& index, const std::vector<AcceleratorUse>& accelerators,
                                            const Coverage& coverage, const PeakChoice& peaks)
{
    if (accelerators.empty())
        return {};
    const Profile& profile = index.profile();
    const Slices& slices = profile.slices;
    const KernelPlaces places(profile, accelerators, coverage);
    const auto isCounted = [&](SliceId slice) {
        return slices.kind[slice] == SliceKind::Accelerator && slices.work[slice] == WorkKind::Compute &&
               places.acceleratorOf(slice);
    };

    std::vector<Utilisation> found;
    found.reserve(accelerators.size());
    for (const AcceleratorUse& use : accelerators)
        found.push_back({.wallMicros = profile.micros(use.wall())});
    for (const SliceId slice : slices.ids()) {
        if (isCounted(slice))
            found[*places.acceleratorOf(slice)].kernelMicros +=
                places.coveredShare(slice) * profile.micros(slices.self[slice]);
    }

    const CostIndex& costs = costsOf(index);
    const Roofs roofs(profile, costs, peaks);
    for (const CostedId id : costs.slices.ids()) {
        for (const CostIndex::KernelShare& share : costs.kernels[id]) {
            if (!isCounted(share.kernel))
                continue;
            const CostSums sums = roofs.sumsOf(costs.slices[id], share);
            const double covered = places.coveredShare(share.kernel);
            found[*places.acceleratorOf(share.kernel)] += {.flops = covered * sums.timedFlops(),
                                                           .microsAtPeak = covered * sums.microsAtPeak(),
                                                           .microsWithFlops = covered * sums.microsWithFlops(),
                                                           .microsWithPeak = covered * sums.microsWithPeak()};
        }
    }
    return found;
}

Utilisation sumOf(const std::vector<Utilisation>& parts)
{
    Utilisation sum;
    for (const Utilisation& part : parts)
        sum += part;
    return sum;
}

} // namespace opscope
