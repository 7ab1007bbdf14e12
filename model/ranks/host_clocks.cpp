#include "ranks/host_clocks.h"

#include "base/errors.h"
#include "profile/builder.h"
#include "profile/counter_times.h"
#include "ranks/matching.h"
#include "ranks/participants.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// Returns what is still to be added to each rank's times, in ticks. It is 0 for a host that shares no collective with
/// another.
Column<RankId, Wide> shiftsOf(const Profile& profile)
{
    const std::vector<ParticipantLanes> lanes = participantsOf(profile);
    std::vector<ParticipantDigest> digests;
    std::vector<Participant> participants;
    digests.reserve(lanes.size());
    for (const ParticipantLanes& each : lanes) {
        const Rank& rank = profile.ranks[each.rank];
        ParticipantDigest& digest = digests.emplace_back(collectivesOf(profile, each));
        // A clock that is far off has been moved already. The calls get their moved times, so that only the remaining
        // offset is found.
        for (CollectiveCall& call : digest.calls)
            call.startNanos = nanosOf(profile, profile.slices.start[call.slice]);
        participants.push_back(
            {&digest, profile.strings[rank.name], profile.strings[rank.host], !profile.steps.empty()});
    }
    const CollectiveMatches matches(participants);
    Column<RankId, Wide> shifts(profile.ranks.size());
    for (std::size_t i = 0; i < lanes.size(); ++i)
        shifts[lanes[i].rank] = matches.calls.clocks[i].offsetNanos * profile.ticksPerMicro / 1000;
    return shifts;
}

Ticks moved(Ticks time, Wide shift)
{
    return static_cast<Ticks>(std::clamp<Wide>(time + shift, 0, kLongestTicks));
}

void moveCounter(Counter& counter, Wide shift)
{
    moveTimes(counter, [&](Ticks time) { return moved(time, shift); });
}

} // namespace

void alignHosts(Profile& profile)
{
    if (profile.ranks.size() < 2 || profile.slices.size() == 0)
        return;
    const Column<RankId, Wide> shifts = shiftsOf(profile);
    const Wide largest = magnitude(std::ranges::max(shifts, {}, magnitude));
    if (largest == 0)
        return;

    // All times also move by a common amount, so that the recording still starts at 0.
    Wide newStart = Wide{kLongestTicks} + largest;
    for (const Lane& lane : profile.lanes) {
        if (!lane.slices.empty())
            newStart = std::min(newStart, profile.slices.start[SliceId(lane.slices.first)] +
                                              shifts[profile.devices[lane.device].rank]);
    }
    const auto shiftOn = [&](DeviceId device) { return shifts[profile.devices[device].rank] - newStart; };
    for (const Lane& lane : profile.lanes) {
        for (const SliceId slice : lane.slices) {
            if (profile.slices.end(slice) + shiftOn(lane.device) > kLongestTicks)
                throw FileError("its times span more than the limit of 2^61 clock ticks");
            profile.slices.start.edit()[slice] = moved(profile.slices.start[slice], shiftOn(lane.device));
        }
    }
    for (OpRecord& record : profile.opRecords) {
        if (record.device)
            record.time = moved(record.time, shiftOn(record.device));
    }
    for (InstantEvent& instant : profile.instants.edit())
        instant.time = moved(instant.time, shiftOn(profile.lanes[instant.lane].device));
    for (Counter& counter : profile.counters.edit())
        moveCounter(counter, shiftOn(counter.device));
    for (const RankId rank : profile.ranks.ids())
        profile.ranks[rank].clockOffset += shifts[rank];
    profile.origin += newStart;
    profile.notes.add(
        fmt::format("the hosts' clocks differ by up to {}, as the ends of shared collectives show; their times "
                    "were moved to one clock",
                    units::time(static_cast<double>(largest) / static_cast<double>(profile.ticksPerMicro))));
}

} // namespace opscope
