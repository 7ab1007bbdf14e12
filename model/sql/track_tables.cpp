// Defines Perfetto's tables around the slices: tracks, threads, processes, flows and counters.

#include "base/text.h"
#include "memory/pool.h"
#include "profile/flow_index.h"
#include "sql/columns.h"
#include "sql/schema.h"
#include "sql/tracks.h"

namespace opscope {
namespace {

const Threads& threadsIn(const SqlSource& source)
{
    return threadsOf(*source.index);
}

const FlowIndex& flowsIn(const SqlSource& source)
{
    return flowsOf(*source.index);
}

/// Numbers the samples of all counters, one counter after another.
struct CounterSamples {
    explicit CounterSamples(const ProfileIndex& index)
    {
        for (const Counter& counter : index.profile().counters)
            curves.emplace_back(counter.samples);
        // TensorFlow 1 records no samples, so its pools have worked them out.
        for (const Pool& pool : poolsOf(index))
            curves[static_cast<std::size_t>(&pool.counter() - index.profile().counters->data())] = pool.curve();
        for (const std::span<const Sample> curve : curves)
            firstRows.push_back(firstRows.back() + curve.size());
    }

    std::size_t counterOf(std::size_t row) const
    {
        return static_cast<std::size_t>(std::ranges::upper_bound(firstRows, row) - firstRows.begin()) - 1;
    }
    const Sample& operator[](std::size_t row) const { return curves[counterOf(row)][row - firstRows[counterOf(row)]]; }

    std::vector<std::span<const Sample>> curves;
    /// A last entry holds the number of all samples.
    std::vector<std::size_t> firstRows{0};
};

const CounterSamples& samplesIn(const SqlSource& source)
{
    return source.index->cached<CounterSamples>([&] { return CounterSamples(*source.index); });
}

SqlValue numberIn(const Profile& profile, StringId id)
{
    return orNull(text::toInteger(profile.strings[id]));
}

/// Returns the name of a thread or a process. Without one, an id that is no number stands in.
SqlValue nameOrId(const Profile& profile, StringId name, StringId id)
{
    return orNull(profile.strings[name || text::toInteger(profile.strings[id]) ? name : id]);
}

SqlValue nameOfTrack(const Profile& profile, const EventNesting& nesting, std::size_t track)
{
    const std::size_t firstOfCounters = nesting.laneOfTrack.size();
    return orNull(profile.strings[track < firstOfCounters ? profile.lanes[nesting.laneOfTrack[TrackNumber(track)]].name
                                                          : profile.counters[CounterId(track - firstOfCounters)].name]);
}

SqlValue trackOfCounterAt(const Profile& /*profile*/, const EventNesting& nesting, std::size_t counter)
{
    return sqlInteger(trackOfCounter(nesting, CounterId(counter)));
}

SqlTable trackTable()
{
    const auto countRows = [](const SqlSource& source) {
        return nestingOf(source).laneOfTrack.size() + source.profile().counters.size();
    };
    return {"track",
            "Each row of `thread_track` and of `counter_track`.",
            100,
            countRows,
            {{"id", SqlType::RowNumber, "The track's id.", readRowNumbers},
             {"name", SqlType::Text, "The name of its thread or counter.", readFrom(nestingOf, nameOfTrack)}}};
}

SqlTable threadTrackTable()
{
    const auto laneOf = [](const Profile&, const EventNesting& nesting, std::size_t row) {
        return sqlId(nesting.laneOfTrack[TrackNumber(row)]);
    };
    const auto threadOf = [](const Profile&, const Threads& threads, std::size_t lane) {
        return sqlId(threads.threadOfLane[LaneId(lane)]);
    };
    return {"thread_track",
            "Each track of slices. A thread has further tracks for slices that overlap others without nesting.",
            100,
            [](const SqlSource& source) { return nestingOf(source).laneOfTrack.size(); },
            {{"id", SqlType::RowNumber, "The track's id.", readRowNumbers},
             {"name", SqlType::Text, "The name of its thread.", readFrom(nestingOf, nameOfTrack)},
             {"utid", SqlType::Key, "Its row of `thread`.",
              lookedUp(readFrom(nestingOf, laneOf), readFrom(threadsIn, threadOf))}}};
}

SqlTable threadTable()
{
    const auto read = [](auto field) {
        return readFrom(threadsIn, [field](const Profile& profile, const Threads& threads, std::size_t row) {
            const Threads::Thread& thread = threads.threads[ThreadNumber(row)];
            return field(profile, profile.lanes[thread.lane], thread);
        });
    };
    const auto tidOf = [](const Profile& profile, const Lane& lane, auto) {
        return numberIn(profile, lane.recorded.threadId);
    };
    const auto nameOf = [](const Profile& profile, const Lane& lane, auto) {
        return nameOrId(profile, lane.recorded.isUnnamed ? StringId() : lane.name, lane.recorded.threadId);
    };
    const auto processOf = [](const Profile&, const Lane&, Threads::Thread thread) { return sqlId(thread.process); };
    const auto isMain = [](const Profile&, const Lane& lane, auto) {
        return sqlInteger(lane.recorded.threadId && lane.recorded.threadId == lane.recorded.processId);
    };
    return {"thread",
            "Each thread of a host, and each stream of an accelerator.",
            100,
            [](const SqlSource& source) { return threadsIn(source).threads.size(); },
            {{"utid", SqlType::RowNumber, "The thread's id, which no other thread has.", readRowNumbers},
             {"tid", SqlType::Integer, "The number that the file gives it.", read(tidOf)},
             {"name", SqlType::Text, "Its name.", read(nameOf)},
             {"upid", SqlType::Integer, "Its row of `process`.", read(processOf)},
             {"is_main_thread", SqlType::Integer, "1 if its number is that of its process.", read(isMain)},
             {"id", SqlType::RowNumber, "Perfetto's other name for `utid`.", readRowNumbers}}};
}

SqlTable processTable()
{
    using Process = Threads::Process;
    const auto read = [](auto field) {
        return readFrom(threadsIn, [field](const Profile& profile, const Threads& threads, std::size_t row) {
            return field(profile, threads.processes[ProcessNumber(row)]);
        });
    };
    const auto nameOf = [](const Profile& profile, Process process) {
        return nameOrId(profile, process.name, process.id);
    };
    const auto ofRank = [&](StringId Rank::*field) {
        return read([field](const Profile& profile, Process process) {
            return process.rank ? orNull(profile.strings[profile.ranks[process.rank].*field]) : SqlValue();
        });
    };
    return {"process",
            "Each process of the file. Most producers write an accelerator as a process too.",
            10,
            [](const SqlSource& source) { return threadsIn(source).processes.size(); },
            {{"upid", SqlType::RowNumber, "The process's id, which no other process has.", readRowNumbers},
             {"pid", SqlType::Integer, "The number that the file gives it.",
              read([](const Profile& profile, Process process) { return numberIn(profile, process.id); })},
             {"name", SqlType::Text, "Its name.", read(nameOf)},
             {"rank_number", SqlType::Integer, "The `rank` of its slices.",
              lookedUp(read([](const Profile&, Process process) { return sqlId(process.rank); }), readRankNumbers)},
             {"rank_name", SqlType::Text, "The name of its rank, as in the ranks view.", ofRank(&Rank::name)},
             {"host", SqlType::Text, "The name of its rank's host.", ofRank(&Rank::host)},
             {"id", SqlType::RowNumber, "Perfetto's other name for `upid`.", readRowNumbers}}};
}

SqlTable flowTable()
{
    static constexpr auto kKindNames = std::to_array<std::string_view>({"tensor", "launch", "backward", "other"});
    const auto read = [](auto field) {
        return readFrom(flowsIn, [field](const Profile&, const FlowIndex& flows, std::size_t row) {
            return field(flows.all()[row]);
        });
    };
    return {"flow",
            "Each arrow from one slice to another.",
            2e5,
            [](const SqlSource& source) { return flowsIn(source).all().size(); },
            {{"id", SqlType::RowNumber, "The arrow's id.", readRowNumbers},
             {"slice_out", SqlType::Key, "The slice that it leaves.", read([](Flow flow) { return sqlId(flow.from); }),
              true},
             {"slice_in", SqlType::Key, "The slice that it leads to.", read([](Flow flow) { return sqlId(flow.to); }),
              true},
             {"flow_kind", SqlType::Text, "`launch`, `backward` for an op's gradient, `tensor` or `other`.",
              read([](Flow flow) { return kKindNames[static_cast<std::size_t>(flow.kind)]; })}}};
}

SqlTable counterTable()
{
    using Samples = const CounterSamples&;
    const auto timeOf = [](const Profile&, Samples samples, std::size_t row) { return samples[row].time; };
    const auto valueOf = [](const Profile&, Samples samples, std::size_t row) { return samples[row].value; };
    const auto counterOf = [](const Profile&, Samples samples, std::size_t row) {
        return sqlInteger(samples.counterOf(row));
    };
    return {
        "counter",
        "Each value of a counter, such as the memory in use.",
        1e5,
        [](const SqlSource& source) { return samplesIn(source).firstRows.back(); },
        {{"id", SqlType::RowNumber, "The value's id.", readRowNumbers},
         {"ts", SqlType::Time, "The moment from which it holds.", lookedUp(readFrom(samplesIn, timeOf), readMoments)},
         {"track_id", SqlType::Integer, "Its row of `counter_track`.",
          lookedUp(readFrom(samplesIn, counterOf), readFrom(nestingOf, trackOfCounterAt))},
         {"value", SqlType::Real, "The value.", readFrom(samplesIn, valueOf)}}};
}

SqlTable counterTrackTable()
{
    const ColumnOpener tracks = readFrom(nestingOf, trackOfCounterAt);
    const auto unitOf = [](const Profile& profile, const Threads&, std::size_t row) {
        return orNull(profile.counters[CounterId(row)].isBytes ? "bytes" : "");
    };
    const auto processOf = [](const Profile&, const Threads& threads, std::size_t row) {
        return sqlId(threads.processOfCounter[CounterId(row)]);
    };
    const auto deviceOf = [](const Profile& profile, const Threads&, std::size_t row) {
        return orNull(profile.strings[profile.devices[profile.counters[CounterId(row)].device].name]);
    };
    return {
        "counter_track",
        "Each counter.",
        10,
        [](const SqlSource& source) { return source.profile().counters.size(); },
        {{"id", SqlType::Key, "The track's id.", tracks},
         {"name", SqlType::Text, "Its name.", lookedUp(tracks, readFrom(nestingOf, nameOfTrack))},
         {"unit", SqlType::Text, "`bytes`, if it counts those.", readFrom(threadsIn, unitOf)},
         {"upid", SqlType::Integer, "Its row of `process`.", readFrom(threadsIn, processOf)},
         {"device_name", SqlType::Text, "The host or accelerator that it belongs to.", readFrom(threadsIn, deviceOf)}}};
}

} // namespace

std::vector<SqlTable> trackTables()
{
    return {threadTrackTable(), threadTable(),       processTable(), flowTable(),
            counterTable(),     counterTrackTable(), trackTable()};
}

} // namespace opscope
