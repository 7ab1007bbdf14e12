#include "readers/json/event_sink.h"

#include "base/text.h"
#include "base/units.h"

#include <absl/hash/hash.h>
#include <bit>
#include <fmt/format.h>

namespace opscope::json {
namespace {

constexpr std::string_view kUnfinished = "a negative duration, as an unfinished op has, was read as 0";
const TextKey kName{"name"};

// Times between these two bounds can be added and subtracted without overflow. The bounds hold epoch times in
// nanoseconds for another 90 years.
constexpr Ticks kEarliestNanos = -(Ticks{1} << 60);
constexpr Ticks kLatestNanos = Ticks{1} << 62;
constexpr Ticks kLongestMicros = (Ticks{1} << 60) / 1000;

bool fits(Wide nanos)
{
    return nanos > kEarliestNanos && nanos < kLatestNanos;
}

bool isDeviceCategory(std::string_view category)
{
    const std::string lower = text::lowered(category);
    return lower == "kernel" || lower.ends_with("memcpy") || lower.ends_with("memset");
}

} // namespace

FactsId EventSink::factsOf(const ParsedEvent& event)
{
    m_strings->copyFacts(m_parser->batch().facts, event.facts, m_events.facts, m_builder);
    return m_events.facts.finish();
}

std::uint32_t EventSink::processOf(StringId id)
{
    const auto [entry, isNew] = m_processes.emplace(id, m_events.processes.size());
    if (isNew)
        m_events.processes.push_back({id});
    return entry->second;
}

LaneId EventSink::laneOf(const ParsedEvent& event)
{
    const std::pair key(global(event.process), global(event.thread));
    if (!m_lastLane || key != m_lastLaneKey) {
        LaneId& lane = m_lanes[key];
        if (!lane)
            lane = m_events.addLane({processOf(key.first), key.second}, {});
        m_lastLaneKey = key;
        m_lastLane = lane;
    }
    return m_lastLane;
}

LaneId EventSink::asyncLaneOf(const ParsedEvent& event)
{
    const StringId category = global(event.category);
    LaneId& lane = m_asyncLanes[{global(event.process), category}];
    if (!lane) {
        lane = m_events.addLane({.process = processOf(global(event.process)), .async = true},
                                m_builder.intern(text::trimmed(std::string(m_builder[category]) + " (async)")));
    }
    return lane;
}

std::optional<EventSink::Time> EventSink::timeOf(Micros micros)
{
    if (!m_originMicros)
        m_originMicros = fits(Wide{micros.whole} * 1000) ? 0 : micros.whole;
    Wide nanos = (Wide{micros.whole} - *m_originMicros) * 1000 + micros.picos / 1000;
    if (!fits(nanos)) {
        nanos += (nanos < 0 ? 1 : -1) * (Wide{1} << 64);
        if (!fits(nanos))
            return std::nullopt;
        note("a clock that had wrapped around 2^64 ns was unwrapped");
    }
    return Time{static_cast<Ticks>(nanos), static_cast<std::int16_t>(micros.picos % 1000)};
}

EventSink::Remainder& EventSink::remainderOf(SliceId slice)
{
    m_remainders.resize(m_events.sliceIds().size());
    return m_remainders[slice.index - m_events.sliceIds().first];
}

ArgumentsId EventSink::argumentsOf(const ParsedEvent& event) const
{
    return event.arguments == kNoIndex ? ArgumentsId() : ArgumentsId(m_firstArguments.index + event.arguments);
}

SliceId EventSink::addSlice(const ParsedEvent& event, LaneId lane, Time start)
{
    const ArgumentsId arguments = argumentsOf(event);
    const SliceId slice =
        m_events.addSlice({.start = start.nanos, .lane = lane, .name = global(event.name), .arguments = arguments},
                          global(event.category), factsOf(event));
    if (start.picos != 0)
        remainderOf(slice).start = start.picos;
    m_latestNanos = std::max(m_latestNanos, start.nanos);
    return slice;
}

void EventSink::addComplete(const ParsedEvent& event, Time start)
{
    if (event.time.isZero() && event.duration.isZero() && isDeviceCategory(m_parser->strings()[event.category]))
        return note("a device event that was recorded with no time was left out");
    const SliceId slice = addSlice(event, laneOf(event), start);
    if (event.duration.whole < 0)
        return note(kUnfinished);
    if (event.hasBadDuration || event.duration.whole > kLongestMicros)
        return note("a duration that is no number, or longer than 36 years, was read as 0");
    m_builder.setDuration(slice, event.duration.whole * 1000 + event.duration.picos / 1000);
    if (event.duration.picos % 1000 != 0)
        remainderOf(slice).duration = static_cast<std::int16_t>(event.duration.picos % 1000);
    m_latestNanos = std::max(m_latestNanos, m_events.slices.end(slice));
}

std::uint64_t EventSink::idOf(const ParsedEvent& event)
{
    return event.hasLocalId ? absl::HashOf(event.id, global(event.process)) : event.id;
}

void EventSink::addEdge(std::vector<SliceEdge>& edges, const ParsedEvent& event, Time time, SliceId begun)
{
    m_latestNanos = std::max(m_latestNanos, time.nanos);
    edges.push_back({{time.nanos, time.picos}, begun, global(event.name), m_eventOffset});
}

void EventSink::addBoundFlow(const ParsedEvent& event, Time time)
{
    Mark::Kind kind = Mark::Kind::FlowStep;
    if (!event.takesFlow)
        kind = Mark::Kind::FlowStart;
    else if (!event.givesFlow)
        kind = Mark::Kind::FlowEnd;
    // A flow that is bound to slices may join slices of different categories, so its points have no category.
    m_events.marks.push_back(
        {.time = time.nanos, .id = event.id, .lane = laneOf(event), .kind = kind, .picos = time.picos});
}

void EventSink::close(SliceId slice, Time end)
{
    const int startPicos = m_remainders.empty() ? 0 : remainderOf(slice).start;
    if (std::pair<Ticks, int>(end.nanos, end.picos) < std::pair(m_events.slices.start[slice], startPicos))
        return note(kUnfinished);
    m_builder.setDuration(slice, std::min(end.nanos - m_events.slices.start[slice], kLongestMicros * 1000));
    if (end.picos != startPicos)
        remainderOf(slice).duration = static_cast<std::int16_t>(end.picos - startPicos);
}

void EventSink::addMark(const ParsedEvent& event, Mark::Kind kind, Time time)
{
    m_events.marks.push_back({.time = time.nanos,
                              .id = idOf(event),
                              .lane = laneOf(event),
                              .name = global(event.name),
                              .category = global(event.category),
                              .facts = factsOf(event),
                              .arguments = argumentsOf(event),
                              .kind = kind,
                              .picos = time.picos});
}

void EventSink::addCounterValue(const ParsedEvent& event, const CounterValue& value)
{
    const std::optional<Time> time = event.hasTime ? timeOf(event.time) : std::nullopt;
    if (!time)
        return;
    m_events.marks.push_back({.time = time->nanos,
                              .id = std::bit_cast<std::uint64_t>(value.value),
                              .lane = laneOf(event),
                              .name = global(event.name),
                              .category = global(value.series),
                              .kind = Mark::Kind::CounterValue,
                              .picos = time->picos});
}

void EventSink::addMetadata(const ParsedEvent& event)
{
    const std::string_view what = m_parser->strings()[event.name];
    const Facts& facts = m_parser->batch().facts;
    if (what == "thread_name") {
        m_builder.nameLane(laneOf(event), global(facts.text(event.facts, kName)));
    } else if (what == "process_name") {
        const std::uint32_t process = processOf(global(event.process));
        m_events.processes[process].name = global(facts.text(event.facts, kName));
    }
}

void EventSink::addEvent(const ParsedEvent& event)
{
    const char phase = event.phase;
    if (phase == 'M')
        return addMetadata(event);
    if (std::string_view("XBEbeSFiIstfOC").find(phase) == std::string_view::npos)
        return;
    const std::optional<Time> time = event.hasTime ? timeOf(event.time) : std::nullopt;
    if (!time)
        return note("an event with no usable timestamp was left out");
    if (event.takesFlow || event.givesFlow)
        addBoundFlow(event, *time);

    const auto spanEdges = [&]() -> auto&
    {
        return m_spanEdges[{global(event.category), idOf(event)}];
    };
    if (phase == 'X')
        addComplete(event, *time);
    else if (phase == 'B')
        addEdge(m_sliceEdges[laneOf(event)], event, *time, addSlice(event, laneOf(event), *time));
    else if (phase == 'E')
        addEdge(m_sliceEdges[laneOf(event)], event, *time, {});
    else if (phase == 'b' || phase == 'S')
        addEdge(spanEdges(), event, *time, addSlice(event, asyncLaneOf(event), *time));
    else if (phase == 'e' || phase == 'F')
        addEdge(spanEdges(), event, *time, {});
    else if (phase == 'f')
        addMark(event, event.bindsToEnclosing ? Mark::Kind::FlowEnd : Mark::Kind::FlowEndBeforeSlice, *time);
    else if (phase == 's' || phase == 't')
        addMark(event, phase == 's' ? Mark::Kind::FlowStart : Mark::Kind::FlowStep, *time);
    else if (phase != 'C')
        addMark(event, phase == 'O' ? Mark::Kind::Snapshot : Mark::Kind::Instant, *time);
}

void EventSink::add(EventParser& parser, std::int64_t offset)
{
    m_parser = &parser;
    m_strings = &parser.strings();
    ParsedBatch& batch = parser.batch();
    m_firstArguments = m_builder.addArguments(std::move(batch.arguments));
    auto counterValue = batch.counterValues.begin();
    for (std::size_t i = 0; i < batch.events.size(); ++i) {
        const ParsedEvent& event = batch.events[i];
        m_eventOffset = offset + event.offset;
        m_eventCount += event.phase != 0 ? 1 : 0;
        m_metadataCount += event.phase == 'M' ? 1 : 0;
        addEvent(event);
        for (; counterValue != batch.counterValues.end() && counterValue->event == i; ++counterValue)
            addCounterValue(event, *counterValue);
    }
}

bool EventSink::switchToPicoseconds()
{
    const Slices& slices = m_events.slices;
    const Ticks first = *std::min_element(slices.start.begin() + m_events.sliceIds().first, slices.start.end());
    const Ticks depth = kLongestTicks / 1000 / 4;
    if (m_latestNanos - first > depth)
        return false;
    for (const SliceId slice : m_events.sliceIds()) {
        m_builder.setStart(slice, (slices.start[slice] - first) * 1000 + remainderOf(slice).start);
        m_builder.setDuration(slice, slices.duration[slice] * 1000 + remainderOf(slice).duration);
    }
    for (Mark& mark : m_events.marks)
        mark.time = std::clamp(mark.time - first, -depth, depth) * 1000 + mark.picos;
    m_events.clock.originPicos += Wide{first} * 1000;
    return true;
}

void EventSink::closeSlices(const std::vector<SliceEdge>& edges)
{
    const Pairing pairing = pairSliceEdges(edges);
    for (const auto& [slice, end] : pairing.closed) {
        m_eventOffset = end.offset;
        close(slice, {end.time.first, end.time.second});
    }
    for (const SliceEdge& end : pairing.neverBegun)
        m_builder.notes().add("an end event with no begin was left out", end.offset);
    for (const SliceId slice : pairing.neverEnded) {
        m_builder.notes().add("a slice that never ends was closed at the end of the trace");
        // With the picoseconds of its own start, the slice lasts a whole number of nanoseconds.
        Time end{.nanos = m_latestNanos};
        if (!m_remainders.empty())
            end.picos = remainderOf(slice).start;
        close(slice, end);
    }
}

/// Adds a note if the trace has exactly as many events as an exporter's cap. TensorFlow's and JAX's exporters keep the
/// earliest million events, or five million, and drop the rest.
void EventSink::noteIfCapped()
{
    for (const std::int64_t cap : {1'000'000, 5'000'000}) {
        if (m_eventCount != cap && m_eventCount - m_metadataCount != cap)
            continue;
        m_builder.provenance().isCapped = true;
        m_builder.notes().addLoss(
            fmt::format("it holds exactly {} events, which is where exporters stop, so its end is "
                        "probably missing; open the xplane.pb beside it if there is one",
                        units::grouped(cap)));
    }
}

void EventSink::finish(std::int64_t baseNanos)
{
    for (const auto& [lane, edges] : m_sliceEdges)
        closeSlices(edges);
    for (const auto& [id, edges] : m_spanEdges)
        closeSlices(edges);
    noteIfCapped();

    m_builder.stateBase(Wide{baseNanos} * 1000);
    m_events.clock.originPicos = Wide{m_originMicros.value_or(0)} * units::kPicosPerMicro + Wide{baseNanos} * 1000;
    const bool isInPicos = !m_remainders.empty() && switchToPicoseconds();
    m_events.clock.ticksPerMicro = isInPicos ? units::kPicosPerMicro : 1000;
}

} // namespace opscope::json
