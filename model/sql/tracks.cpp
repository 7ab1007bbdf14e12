#include "sql/tracks.h"

#include "base/groups.h"

namespace opscope {
namespace {

/// Puts the events of one lane on its tracks. They must come in order of start, with the longer of two first.
class LaneNester {
public:
    LaneNester(EventNesting& nesting, LaneId lane, bool nests)
        : m_nesting(nesting), m_lane(lane), m_nests(nests), m_tracks{{TrackNumber(lane.index)}}
    {
    }

    void add(EventId event, Interval time)
    {
        Track& track = m_nests ? trackFor(time) : m_tracks.front();
        m_nesting.places[event] = {track.number, track.open.empty() ? EventId() : track.open.back().event,
                                   static_cast<std::uint32_t>(track.open.size())};
        if (m_nests)
            track.open.push_back({event, time});
    }

private:
    struct OpenEvent {
        EventId event;
        Interval time;
    };
    struct Track {
        TrackNumber number;
        std::vector<OpenEvent> open;
    };

    /// Closes the track's events that are over when `time` starts, and says whether it lies inside those that are left.
    static bool fitsOn(Track& track, Interval time)
    {
        // Of two events with no length at one moment, the second lies inside the first.
        const auto isOver = [&](Interval open) {
            return open.end < time.start || (open.end == time.start && (open.length() > 0 || time.length() > 0));
        };
        while (!track.open.empty() && isOver(track.open.back().time))
            track.open.pop_back();
        return track.open.empty() || time.end <= track.open.back().time.end;
    }

    Track& trackFor(Interval time)
    {
        // Without a limit, a lane of slices that all overlap would take time with the square of their number.
        constexpr std::size_t kMostTracks = 256;
        for (Track& track : m_tracks) {
            if (fitsOn(track, time))
                return track;
        }
        if (m_tracks.size() < kMostTracks)
            m_tracks.push_back({m_nesting.laneOfTrack.add(m_lane)});
        m_tracks.back().open.clear();
        return m_tracks.back();
    }

    EventNesting& m_nesting;
    LaneId m_lane;
    bool m_nests;
    std::vector<Track> m_tracks;
};

} // namespace

Threads::Threads(const Profile& profile)
{
    std::map<std::tuple<RankId, StringId, DeviceId>, ProcessNumber> knownProcesses;
    const auto processOf = [&](DeviceId device, const RecordedThread& recorded) {
        const Device owner = device ? profile.devices[device] : Device();
        ProcessNumber& process =
            knownProcesses[{owner.rank, recorded.processId, recorded.processId ? DeviceId() : device}];
        if (!process)
            process =
                processes.add({recorded.processId, recorded.processId ? recorded.processName : owner.name, owner.rank});
        return process;
    };

    std::map<std::pair<ProcessNumber, StringId>, ThreadNumber> knownThreads;
    std::map<DeviceId, ProcessNumber> firstProcessOfDevice;
    for (const LaneId id : profile.lanes.ids()) {
        const Lane& lane = profile.lanes[id];
        const ProcessNumber process = processOf(lane.device, lane.recorded);
        firstProcessOfDevice.emplace(lane.device, process);
        ThreadNumber& thread = knownThreads[{process, lane.recorded.threadId}];
        if (!thread || !lane.recorded.threadId)
            thread = threads.add({process, id});
        threadOfLane.push_back(thread);
    }
    for (const Counter& counter : profile.counters) {
        const auto found = firstProcessOfDevice.find(counter.device);
        processOfCounter.push_back(found != firstProcessOfDevice.end() ? found->second : processOf(counter.device, {}));
    }
}

const Threads& threadsOf(const ProfileIndex& index)
{
    return index.cached<Threads>([&] { return Threads(index.profile()); });
}

EventNesting::EventNesting(const Profile& profile, const Progress& progress) : places(eventCountOf(profile))
{
    const Slices& slices = profile.slices;
    const std::vector<InstantEvent>& instants = *profile.instants;
    Groups<LaneId, std::uint32_t> instantsOfLane(profile.lanes.size(), [&](auto add) {
        for (std::uint32_t position = 0; position < instants.size(); ++position)
            add(instants[position].lane, position);
    });
    for (const LaneId lane : profile.lanes.ids())
        laneOfTrack.push_back(lane);

    for (const LaneId lane : profile.lanes.ids()) {
        LaneNester nester(*this, lane, profile.lanes[lane].nests);
        std::span<std::uint32_t> rest = instantsOfLane[lane];
        std::ranges::stable_sort(rest, {}, [&](std::uint32_t position) { return instants[position].time; });
        const auto addInstantsBefore = [&](Ticks time) {
            for (; !rest.empty() && instants[rest.front()].time < time; rest = rest.subspan(1)) {
                const Ticks moment = instants[rest.front()].time;
                nester.add(EventId(slices.size() + rest.front()), {moment, moment});
            }
        };
        for (const SliceId slice : profile.lanes[lane].slices) {
            progress.check();
            addInstantsBefore(slices.start[slice]);
            nester.add(EventId(slice.index), {slices.start[slice], slices.end(slice)});
        }
        addInstantsBefore(std::numeric_limits<Ticks>::max());
    }
}

const EventNesting& nestingOf(const SqlSource& source)
{
    return source.index->cached<EventNesting>([&] { return EventNesting(source.profile(), source.progress); });
}

} // namespace opscope
