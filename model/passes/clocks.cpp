#include "passes/clocks.h"

#include "base/parallel.h"
#include "profile/counter_times.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr std::int64_t kMicrosPerDay = std::int64_t{86'400} * 1'000'000;

/// Maps a device's ticks to the profile's.
struct Conversion {
    std::int64_t factor = 1;
    Wide offset = 0;
    /// The device's earliest time, after conversion. It is none if the device has no times.
    std::optional<Wide> firstTime;
    std::size_t sliceCount = 0;

    Wide operator()(Ticks time) const { return Wide{time} * factor + offset; }

    void noteTime(Ticks time)
    {
        const Wide converted = (*this)(time);
        if (!firstTime || converted < *firstTime)
            firstTime = converted;
    }
};

using Conversions = Column<DeviceId, Conversion>;

Ticks checked(Wide ticks)
{
    if (ticks > kLongestTicks)
        throw FileError("its times span more than the limit of 2^61 clock ticks");
    return static_cast<Ticks>(ticks);
}

/// Clamps a time to the profile's range. It is for records of one moment, which may lie outside the slices and add to
/// no sum of time.
Ticks clamped(Wide ticks)
{
    return static_cast<Ticks>(std::clamp<Wide>(ticks, 0, kLongestTicks));
}

/// Returns each device's conversion to the profile's ticks, counted from the producer's own epoch.
Conversions absoluteConversions(const Profile& profile, const Column<DeviceId, Clock>& clocks)
{
    Conversions conversions;
    for (const Clock& clock : clocks) {
        conversions.push_back({.factor = profile.ticksPerMicro / clock.ticksPerMicro,
                               .offset = clock.originPicos / profile.picosPerTick()});
    }
    for (const Lane& lane : profile.lanes) {
        if (!lane.slices.empty())
            conversions[lane.device].noteTime(profile.slices.start[SliceId(lane.slices.first)]);
        conversions[lane.device].sliceCount += lane.slices.size();
    }
    // Counters decide where a recording starts only if it holds nothing else.
    if (profile.slices.size() == 0) {
        for (const Counter& counter : profile.counters) {
            for (const Sample& sample : counter.samples)
                conversions[counter.device].noteTime(sample.time);
        }
    }
    return conversions;
}

bool isOnHost(const Device& device)
{
    return device.role == DeviceRole::Host || device.role == DeviceRole::Scheduling;
}

/// Converts and sorts the instants. They do not make a recording longer, so those before its first slice are dropped.
void convertInstants(Profile& profile, const Conversions& conversions)
{
    std::vector<InstantEvent> kept;
    for (const InstantEvent& instant : profile.instants) {
        const DeviceId device = profile.lanes[instant.lane].device;
        const Wide time = device ? conversions[device](instant.time) : -1;
        if (time >= 0 && time <= kLongestTicks)
            kept.emplace_back(instant).time = static_cast<Ticks>(time);
    }
    std::ranges::stable_sort(kept, {}, &InstantEvent::order);
    profile.instants.edit() = std::move(kept);
}

/// Returns the host device with the most slices. If no host device has any, it returns the device with the most.
DeviceId referenceDevice(const Profile& profile, const Conversions& conversions)
{
    const auto preference = [&](DeviceId device) {
        const std::size_t sliceCount = conversions[device].sliceCount;
        const bool isBusyHost = sliceCount > 0 && isOnHost(profile.devices[device]);
        return std::pair(isBusyHost, sliceCount);
    };
    DeviceId best;
    for (const DeviceId device : profile.devices.ids()) {
        if (conversions[device].firstTime && (!best || preference(device) > preference(best)))
            best = device;
    }
    return best;
}

void pullInFarClocks(Profile& profile, Conversions& conversions, DeviceId reference)
{
    const Wide day = Wide{kMicrosPerDay} * profile.ticksPerMicro;
    const Wide hostStart = *conversions[reference].firstTime;
    Wide hostEnd = hostStart;
    for (const Lane& lane : profile.lanes) {
        if (lane.device == reference && !lane.slices.empty())
            hostEnd = std::max(hostEnd, conversions[reference](profile.slices.start[SliceId(lane.slices.last - 1)]));
    }

    for (const DeviceId id : profile.devices.ids()) {
        const Device& device = profile.devices[id];
        Conversion& conversion = conversions[id];
        if (!conversion.firstTime)
            continue;
        const bool isNear = *conversion.firstTime >= hostStart - day && *conversion.firstTime <= hostEnd + day;
        if (isNear)
            continue;
        const Wide shift = hostStart - *conversion.firstTime;
        conversion.offset += shift;
        conversion.firstTime = hostStart;
        if (isOnHost(device))
            profile.ranks[device.rank].clockOffset = shift;
        profile.notes.add(fmt::format("the clock of {} is more than a day from the host's; its durations are kept and "
                                      "it is drawn from the host's start",
                                      profile.strings[device.name]));
    }
}

void convertSlices(Profile& profile, const Conversions& conversions)
{
    Column<LaneId, Conversion> ofLane;
    for (const Lane& lane : profile.lanes)
        ofLane.push_back(conversions[lane.device]);
    const Column<SliceId, LaneId>& lanes = *profile.slices.lane;
    Column<SliceId, Ticks>& starts = profile.slices.start.edit();
    Column<SliceId, Ticks>& durations = profile.slices.duration.edit();
    Column<SliceId, Ticks>& selfTimes = profile.slices.self.edit();
    forEachRowOnAllCores(starts.ids(), [&](SliceId slice) {
        const Conversion& convert = ofLane[lanes[slice]];
        starts[slice] = checked(convert(starts[slice]));
        durations[slice] = checked(Wide{durations[slice]} * convert.factor);
        selfTimes[slice] = checked(Wide{selfTimes[slice]} * convert.factor);
        checked(starts[slice] + durations[slice]);
    });
}

void convertCounter(Counter& counter, const Conversion& convert)
{
    moveTimes(counter, [&](Ticks time) { return clamped(convert(time)); });
    for (Allocation& allocation : counter.allocations) {
        if (allocation.persistent)
            allocation.birth = 0;
    }
}

} // namespace

void alignClocks(Profile& profile, const Column<DeviceId, Clock>& clocks)
{
    for (const Clock& clock : clocks)
        profile.ticksPerMicro = std::max(profile.ticksPerMicro, clock.ticksPerMicro);
    Conversions conversions = absoluteConversions(profile, clocks);

    if (const DeviceId reference = referenceDevice(profile, conversions)) {
        pullInFarClocks(profile, conversions, reference);
        profile.origin = *conversions[reference].firstTime;
    }
    for (const Conversion& conversion : conversions) {
        if (conversion.firstTime)
            profile.origin = std::min(profile.origin, *conversion.firstTime);
    }
    for (Conversion& conversion : conversions)
        conversion.offset -= profile.origin;

    convertSlices(profile, conversions);
    convertInstants(profile, conversions);
    for (OpRecord& record : profile.opRecords)
        record.time = record.device ? clamped(conversions[record.device](record.time)) : 0;
    for (Counter& counter : profile.counters.edit()) {
        convertCounter(counter, conversions[counter.device]);
        if (profile.slices.size() > 0)
            continue;
        for (const Sample& sample : counter.samples)
            profile.end = std::max(profile.end, sample.time);
    }
}

} // namespace opscope
