#pragma once

#include "readers/json/event_parser.h"
#include "readers/json/slice_pairing.h"
#include "readers/trace/events.h"

#include <absl/container/flat_hash_map.h>

namespace opscope::json {

/// Takes the parsed batches of one file, in order, into `Events`. It pairs begins with ends, applies metadata and puts
/// times on one clock.
class EventSink {
public:
    explicit EventSink(Events& events) : m_events(events), m_builder(events.builder) {}

    /// Adds the batch that `parser` holds. `offset` is where that batch stands in the file.
    void add(EventParser& parser, std::int64_t offset);
    /// Closes what is still open and sets the clock. `baseNanos` is the epoch time that timestamps count from.
    void finish(std::int64_t baseNanos);
    std::int64_t eventCount() const { return m_eventCount; }

private:
    /// Holds a time as nanoseconds from the origin and the picoseconds beyond them.
    struct Time {
        Ticks nanos = 0;
        std::int16_t picos = 0;
    };
    /// Holds the parts of a slice's start and duration that are below a nanosecond, in picoseconds.
    struct Remainder {
        std::int16_t start = 0;
        std::int16_t duration = 0;
    };

    void addEvent(const ParsedEvent& event);
    void addMetadata(const ParsedEvent& event);
    void addComplete(const ParsedEvent& event, Time start);
    SliceId addSlice(const ParsedEvent& event, LaneId lane, Time start);
    void addEdge(std::vector<SliceEdge>& edges, const ParsedEvent& event, Time time, SliceId begun);
    void addBoundFlow(const ParsedEvent& event, Time time);
    void close(SliceId slice, Time end);
    std::uint64_t idOf(const ParsedEvent& event);
    void addMark(const ParsedEvent& event, Mark::Kind kind, Time time);
    void addCounterValue(const ParsedEvent& event, const CounterValue& value);
    std::optional<Time> timeOf(Micros micros);
    Remainder& remainderOf(SliceId slice);
    StringId global(StringId local) { return m_strings->inProfile(local, m_builder); }
    FactsId factsOf(const ParsedEvent& event);
    ArgumentsId argumentsOf(const ParsedEvent& event) const;
    std::uint32_t processOf(StringId id);
    LaneId laneOf(const ParsedEvent& event);
    LaneId asyncLaneOf(const ParsedEvent& event);
    void note(std::string_view what) { m_builder.notes().add(what, m_eventOffset); }
    bool switchToPicoseconds();
    void closeSlices(const std::vector<SliceEdge>& edges);
    void noteIfCapped();

    Events& m_events;
    ProfileBuilder& m_builder;
    EventParser* m_parser = nullptr;
    LocalStrings* m_strings = nullptr;
    std::int64_t m_eventOffset = 0;
    std::int64_t m_eventCount = 0;
    std::int64_t m_metadataCount = 0;
    ArgumentsId m_firstArguments;

    std::optional<std::int64_t> m_originMicros;
    Ticks m_latestNanos = std::numeric_limits<Ticks>::min();
    /// Holds each slice's remainder. It stays empty until some time has a part below a nanosecond.
    std::vector<Remainder> m_remainders;
    absl::flat_hash_map<StringId, std::uint32_t> m_processes;
    absl::flat_hash_map<std::pair<StringId, StringId>, LaneId> m_lanes;
    absl::flat_hash_map<std::pair<StringId, StringId>, LaneId> m_asyncLanes;
    std::pair<StringId, StringId> m_lastLaneKey;
    LaneId m_lastLane;
    absl::flat_hash_map<LaneId, std::vector<SliceEdge>> m_sliceEdges;
    absl::flat_hash_map<std::pair<StringId, std::uint64_t>, std::vector<SliceEdge>> m_spanEdges;
};

} // namespace opscope::json
