// Arranges a profile as Perfetto does: in processes, threads and tracks, on each of which all slices nest.
#pragma once

#include "sql/table.h"

namespace opscope {

/// An event is a row of the table `slice`. The profile's slices come first and keep their ids, and its instants follow.
using EventId = Id<struct EventTag>;
using TrackNumber = Id<struct TrackNumberTag>;
using ThreadNumber = Id<struct ThreadNumberTag>;
using ProcessNumber = Id<struct ProcessNumberTag>;

inline std::size_t eventCountOf(const Profile& profile)
{
    return profile.slices.size() + profile.instants.size();
}

struct Threads {
    explicit Threads(const Profile& profile);

    struct Process {
        /// The id and the name are those of the file. Without them, the process is named after its device.
        StringId id;
        StringId name;
        RankId rank;
    };
    struct Thread {
        ProcessNumber process;
        /// The thread is named after its first lane.
        LaneId lane;
    };

    Column<ProcessNumber, Process> processes;
    Column<ThreadNumber, Thread> threads;
    Column<LaneId, ThreadNumber> threadOfLane;
    Column<CounterId, ProcessNumber> processOfCounter;
};

const Threads& threadsOf(const ProfileIndex& index);

/// Says how all events nest. The profile's own parents skip Python frames, and whatever else adds to no sum.
struct EventNesting {
    EventNesting(const Profile& profile, const Progress& progress);

    struct Place {
        TrackNumber track;
        EventId parent;
        std::uint32_t depth = 0;
    };

    Column<EventId, Place> places;
    /// Each lane's own track has the lane's number. Further tracks hold the slices that overlap others without nesting.
    Column<TrackNumber, LaneId> laneOfTrack;
};

const EventNesting& nestingOf(const SqlSource& source);

/// Returns the id of a counter's track. Those follow the tracks of slices.
inline std::size_t trackOfCounter(const EventNesting& nesting, CounterId counter)
{
    return nesting.laneOfTrack.size() + counter.index;
}

} // namespace opscope
