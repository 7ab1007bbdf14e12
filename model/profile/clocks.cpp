#include "profile/clocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace opscope {
namespace {

constexpr std::int64_t kMicrosPerDay = std::int64_t{86'400} * 1'000'000;

/// Maps a device's ticks to the profile's.
struct Conversion {
    std::int64_t factor = 1;
    Wide offset = 0;
    std::optional<Wide> firstTime;
    std::size_t runCount = 0;

    Wide operator()(Ticks time) const { return Wide{time} * factor + offset; }
    void see(Ticks time) { firstTime = std::min(firstTime.value_or((*this)(time)), (*this)(time)); }
};

Ticks checked(Wide ticks)
{
    if (ticks > kLongestTicks)
        throw FileError("its times span more than the limit of 2^61 clock ticks");
    return static_cast<Ticks>(ticks);
}

/// For instants, which may lie outside the runs and add to no time.
Ticks clamped(Wide ticks)
{
    return static_cast<Ticks>(std::clamp<Wide>(ticks, 0, kLongestTicks));
}

/// The host device with the most runs, else any device with the most.
DeviceId referenceDevice(const Profile& profile, const Column<DeviceId, Conversion>& conversions)
{
    const auto standing = [&](DeviceId device) {
        const DeviceRole role = profile.devices[device].role;
        const std::size_t runs = conversions[device].runCount;
        return std::pair(runs > 0 && (role == DeviceRole::Host || role == DeviceRole::Scheduling), runs);
    };
    DeviceId best;
    for (const DeviceId device : profile.devices.ids()) {
        if (conversions[device].firstTime && (!best || standing(device) > standing(best)))
            best = device;
    }
    return best;
}

void pullInFarClocks(Profile& profile, Column<DeviceId, Conversion>& conversions, DeviceId reference)
{
    const Wide day = Wide{kMicrosPerDay} * profile.ticksPerMicro;
    const Wide hostStart = *conversions[reference].firstTime;
    Wide hostEnd = hostStart;
    for (const Lane& lane : profile.lanes) {
        if (lane.device == reference && !lane.runs.empty())
            hostEnd = std::max(hostEnd, conversions[reference](profile.runs.start[RunId(lane.runs.last - 1)]));
    }
    for (const DeviceId device : profile.devices.ids()) {
        Conversion& conversion = conversions[device];
        if (!conversion.firstTime ||
            (*conversion.firstTime >= hostStart - day && *conversion.firstTime <= hostEnd + day))
            continue;
        conversion.offset += hostStart - *conversion.firstTime;
        conversion.firstTime = hostStart;
        profile.notes.add(fmt::format("the clock of {} is more than a day from the host's; its durations are kept and "
                                      "it is drawn from the host's start",
                                      profile.strings[profile.devices[device].name]));
    }
}

} // namespace

void unifyClocks(Profile& profile, const Column<DeviceId, Clock>& clocks)
{
    for (const Clock& clock : clocks)
        profile.ticksPerMicro = std::max(profile.ticksPerMicro, clock.ticksPerMicro);
    Column<DeviceId, Conversion> conversions;
    for (const Clock& clock : clocks) {
        conversions.push_back(
            {profile.ticksPerMicro / clock.ticksPerMicro, clock.originPicos / profile.picosPerTick()});
    }
    for (const Lane& lane : profile.lanes) {
        if (!lane.runs.empty())
            conversions[lane.device].see(profile.runs.start[RunId(lane.runs.first)]);
        conversions[lane.device].runCount += lane.runs.size();
    }
    const bool anyRuns = profile.runs.size() > 0;
    for (const Counter& counter : profile.counters) {
        for (std::size_t i = 0; !anyRuns && i < counter.samples.size(); ++i)
            conversions[counter.device].see(counter.samples[i].time);
    }
    if (const DeviceId reference = referenceDevice(profile, conversions)) {
        pullInFarClocks(profile, conversions, reference);
        profile.origin = *conversions[reference].firstTime;
    }
    for (const Conversion& conversion : conversions)
        profile.origin = std::min(profile.origin, conversion.firstTime.value_or(profile.origin));
    for (Conversion& conversion : conversions)
        conversion.offset -= profile.origin;

    Runs& runs = profile.runs;
    for (const Lane& lane : profile.lanes) {
        const Conversion& convert = conversions[lane.device];
        for (const RunId run : lane.runs) {
            runs.start[run] = checked(convert(runs.start[run]));
            runs.duration[run] = checked(Wide{runs.duration[run]} * convert.factor);
            runs.self[run] = checked(Wide{runs.self[run]} * convert.factor);
            checked(runs.end(run));
        }
    }
    for (Tally& tally : profile.tallies)
        tally.time = tally.device ? clamped(conversions[tally.device](tally.time)) : 0;
    for (Counter& counter : profile.counters) {
        for (Sample& sample : counter.samples) {
            sample.time = clamped(conversions[counter.device](sample.time));
            profile.end = anyRuns ? profile.end : std::max(profile.end, sample.time);
        }
        for (Allocation& allocation : counter.allocations)
            allocation.time = allocation.persistent ? 0 : clamped(conversions[counter.device](allocation.time));
    }
}

} // namespace opscope
