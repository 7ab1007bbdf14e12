#include "passes/device_times.h"

#include <fmt/format.h>

#include <map>

namespace opscope {
namespace {

/// Says whether `kernel` ends long after the `later` work of its stream, which cannot be. Some overlap is real: a
/// dependent launch starts a few microseconds before its predecessor ends, and the branches of one graph run side by
/// side on one stream.
bool isRunaway(const Slices& slices, SliceId kernel, std::span<const SliceId> later, const Clock& clock)
{
    constexpr Ticks kPastTheNextMicros = 1000;
    constexpr Ticks kPastTwoMicros = 100;
    const auto outlasts = [&](std::size_t position, Ticks micros) {
        if (position >= later.size())
            return false;
        const SliceId other = later[position];
        const bool isOneGraph = slices.launcher[kernel] && slices.launcher[kernel] == slices.launcher[other];
        return !isOneGraph && slices.end(kernel) - slices.end(other) > micros * clock.ticksPerMicro;
    };
    return outlasts(0, kPastTheNextMicros) || outlasts(1, kPastTwoMicros);
}

/// Measures how long before their launches a device's kernels start.
struct Lead {
    std::int64_t launchCount = 0;
    Ticks longest = 0;
    Ticks secondLongest = 0;

    void add(Ticks lead)
    {
        ++launchCount;
        secondLongest = std::max(secondLongest, std::min(longest, lead));
        longest = std::max(longest, lead);
    }

    /// Returns how early the device's clock is. That is the longest lead, unless it is a lone outlier: one wrong record
    /// among many says nothing about the clock.
    Ticks ofClock() const
    {
        constexpr std::int64_t kFewestToOutvote = 4;
        const bool isAlone = launchCount >= kFewestToOutvote && longest / 2 > secondLongest;
        return isAlone ? secondLongest : longest;
    }
};

} // namespace

void endRunawayKernels(ProfileBuilder& builder, const SliceRelations& relations, const Clock& clock)
{
    const Profile& profile = builder.profile();
    const Slices& slices = profile.slices;
    std::vector<SliceId> work;
    for (const LaneId lane : relations.lanes) {
        work.clear();
        for (const SliceId slice : profile.lanes[lane].slices) {
            if (relations.roles[slice] == SliceRole::StreamWork)
                work.push_back(slice);
        }
        for (std::size_t position = 0; position < work.size(); ++position) {
            const SliceId kernel = work[position];
            const std::span<const SliceId> later = std::span(work).subspan(position + 1);
            if (!isRunaway(slices, kernel, later, clock))
                continue;
            builder.setDuration(kernel, slices.start[later.front()] - slices.start[kernel]);
            builder.notes().add("a kernel outlasts later ones of its own stream, which cannot be, so it was ended "
                                "where the next one starts");
        }
    }
}

void correctEarlyClocks(ProfileBuilder& builder, const SliceRelations& relations, const Clock& clock)
{
    // The host's and the device's clocks always differ by a few microseconds. A clock that is more than a day off is
    // left to `alignClocks`.
    constexpr Ticks kSlackMicros = 20;
    constexpr Ticks kDayMicros = Ticks{86'400} * 1'000'000;
    const Profile& profile = builder.profile();
    const Slices& slices = profile.slices;

    std::map<DeviceId, Lead> leads;
    for (const SliceRelations::Correlation& work : relations.launchedWork) {
        if (const SliceId launch = slices.launcher[work.slice])
            leads[profile.lanes[slices.lane[work.slice]].device].add(slices.start[launch] - slices.start[work.slice]);
    }

    for (const auto& [device, lead] : leads) {
        const Ticks longestMicros = lead.longest / clock.ticksPerMicro;
        if (longestMicros <= kSlackMicros || longestMicros > kDayMicros)
            continue;
        const auto timeText = [&](Ticks ticks) {
            return units::time(static_cast<double>(ticks) / static_cast<double>(clock.ticksPerMicro));
        };
        const std::string_view name = builder[profile.devices[device].name];
        const Ticks shift = lead.ofClock();
        if (shift != lead.longest)
            builder.notes().add(
                fmt::format("a kernel on {} starts {} before its launch", name, timeText(lead.longest)));
        if (shift / clock.ticksPerMicro <= kSlackMicros)
            continue;

        builder.notes().add(fmt::format("kernels on {} start up to {} before their launch, so its clock is early and "
                                        "its work was moved later by that much",
                                        name, timeText(shift)));
        for (const LaneId lane : relations.lanes) {
            if (profile.lanes[lane].device != device)
                continue;
            for (const SliceId slice : profile.lanes[lane].slices)
                builder.setStart(slice, slices.start[slice] + shift);
        }
    }
}

} // namespace opscope
