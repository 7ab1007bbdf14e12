#include "readers/recorder/recorded_lines.h"

#include "base/text.h"
#include "base/units.h"
#include "profile/frame_name.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {
namespace {

using Place = RecorderData::Place;

/// Tells functions apart as far as both the profiler and the recorder can: by the file's base name and their own.
using FunctionKey = std::pair<StringId, StringId>;

class LineAdder {
public:
    LineAdder(Events& events, const RecorderData& data, const SteppingThread& thread)
        : m_events(events), m_builder(events.builder), m_slices(events.slices), m_data(data), m_thread(thread)
    {
        for (const Place& place : data.places)
            m_functionsOfPlaces.push_back(keyOf(place.file, place.function));
    }

    /// Adds the functions that neither began nor ended during the recording. JAX's profiler does not see those.
    void addLastingFunctions()
    {
        const IdRange<SliceId> range = m_events.lane(m_thread.lane).slices;
        Interval whole{m_slices.start[SliceId(range.first)], 0};
        whole.end = whole.start;
        for (const SliceId slice : range)
            whole.end = std::max(whole.end, m_slices.end(slice));
        // Each function is a tick longer than the one that it calls, which is how the sort puts it first.
        auto margin = static_cast<Ticks>(m_data.lastingCount);
        for (const std::size_t position : std::span(m_data.runningPlaces).first(m_data.lastingCount)) {
            const Place& place = m_data.places[position];
            add(nameOf({place.file, place.line, place.function}), {whole.start, whole.end + margin});
            --margin;
        }
        m_events.sort();
    }

    /// Names the functions that were running already by their first lines. PyTorch names them by the lines that they
    /// happened to be at.
    void renameRunningFunctions()
    {
        auto position = m_data.runningPlaces.begin();
        for (const SliceId slice : m_events.lane(m_thread.lane).slices) {
            if (position == m_data.runningPlaces.end())
                break;
            if (functionOf(slice) != m_functionsOfPlaces[*position])
                continue;
            FrameName name = parseFrameName(m_events.name(slice));
            name.line = m_data.places[*position++].line;
            m_builder.setName(slice, nameOf(name));
        }
    }

    void addLines()
    {
        auto event = m_data.lineEvents.begin();
        const auto useEventsBefore = [&](Ticks time) {
            for (; event != m_data.lineEvents.end() && ticksOf(*event) < time; ++event)
                use(*event);
        };
        for (const SliceId slice : m_events.lane(m_thread.lane).slices) {
            const std::optional<FunctionKey> function = functionOf(slice);
            if (!function)
                continue;
            m_builder.progress().check();
            useEventsBefore(m_slices.start[slice]);
            closeCallsEndedBy(m_slices.start[slice]);
            m_open.push_back({slice, *function, {m_slices.start[slice], m_slices.end(slice)}});
        }
        useEventsBefore(kLongestTicks);
        closeCallsEndedBy(std::numeric_limits<Ticks>::max());
        m_events.sort();
    }

private:
    struct OpenCall {
        SliceId slice;
        FunctionKey function;
        /// The part of the call that has no lines yet.
        Interval rest;
        /// The place at which the call is. It is none until its first event.
        std::optional<std::size_t> place;
    };

    FunctionKey keyOf(std::string_view file, std::string_view function)
    {
        return {m_builder.intern(text::baseName(file)), m_builder.intern(function)};
    }

    /// Returns none unless the slice is a Python frame or, in PyTorch's traces, the call of a module.
    std::optional<FunctionKey> functionOf(SliceId slice)
    {
        const bool isFrame = m_thread.hasTensorFlowNames ? m_events.name(slice).starts_with('$')
                                                         : m_events.category(slice) == m_thread.frameCategory;
        if (!isFrame || !m_slices.name[slice])
            return std::nullopt;
        return m_functionsOfNames.get(m_slices.name[slice], [&] {
            const FrameName name = parseFrameName(m_events.name(slice));
            return keyOf(name.file, name.function);
        });
    }

    Ticks ticksOf(const RecorderData::LineEvent& event) const
    {
        const Wide picos = Wide{event.nanos} * 1000 - m_events.clock.originPicos;
        const Wide ticks = picos / units::picosPerTick(m_events.clock.ticksPerMicro);
        return static_cast<Ticks>(std::clamp<Wide>(ticks, -kLongestTicks, kLongestTicks));
    }

    void use(const RecorderData::LineEvent& event)
    {
        // The two clocks differ by a fraction of a microsecond, so an event may seem to lie in a call that is beside
        // it.
        constexpr std::size_t kMostCallsBetween = 256;
        Ticks time = ticksOf(event);
        closeCallsEndedBy(time);
        const auto searched = std::span(m_open).last(std::min(m_open.size(), kMostCallsBetween));
        const auto call = std::ranges::find(searched.rbegin(), searched.rend(), m_functionsOfPlaces[event.place],
                                            &OpenCall::function);
        if (call == searched.rend() || call->place == event.place)
            return;
        if (call != searched.rbegin()) {
            const SliceId callee = std::prev(call)->slice;
            const bool isNearerStart = time - m_slices.start[callee] < m_slices.end(callee) - time;
            time = isNearerStart ? m_slices.start[callee] : m_slices.end(callee);
        }
        // A call is at its first line from its start.
        if (call->place)
            addLine(*call, std::clamp(time, call->rest.start, call->rest.end));
        call->place = m_latestPlaces[m_slices.name[call->slice]] = event.place;
    }

    void closeCallsEndedBy(Ticks time)
    {
        for (; !m_open.empty() && m_open.back().rest.end <= time; m_open.pop_back()) {
            OpenCall& call = m_open.back();
            // The recorder mutes the lines of a function that runs very often, which then stays at its latest line.
            if (const auto latest = m_latestPlaces.find(m_slices.name[call.slice]); latest != m_latestPlaces.end()) {
                call.place = call.place.value_or(latest->second);
                addLine(call, call.rest.end);
            }
        }
    }

    /// Adds the line at which the call is, up to `end`.
    void addLine(OpenCall& call, Ticks end)
    {
        if (end == call.rest.start || !call.place)
            return;
        StringId& name = m_namesOfLines[{m_slices.name[call.slice], *call.place}];
        if (!name) {
            const Place& place = m_data.places[*call.place];
            const std::int32_t line = place.line > 0 ? place.line : parseFrameName(m_events.name(call.slice)).line;
            name = nameOf({place.file, line, place.function, place.source});
        }
        add(name, {call.rest.start, end});
        call.rest.start = end;
    }

    StringId nameOf(const FrameName& frame)
    {
        return m_builder.intern(writeFrameName(frame, m_thread.hasTensorFlowNames));
    }

    void add(StringId name, Interval time)
    {
        m_events.addSlice({.start = time.start, .duration = time.length(), .lane = m_thread.lane, .name = name},
                          m_thread.frameCategory, {});
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    const Slices& m_slices;
    const RecorderData& m_data;
    SteppingThread m_thread;
    std::vector<FunctionKey> m_functionsOfPlaces;
    Memo<StringId, FunctionKey> m_functionsOfNames;
    std::vector<OpenCall> m_open;
    /// Holds the place of each function's latest event, by the name of the function's slices.
    absl::flat_hash_map<StringId, std::size_t> m_latestPlaces;
    absl::flat_hash_map<std::pair<StringId, std::size_t>, StringId> m_namesOfLines;
};

} // namespace

void addRecordedLines(Events& events, const RecorderData& data, const SteppingThread& thread)
{
    LineAdder adder(events, data, thread);
    if (thread.hasTensorFlowNames)
        adder.addLastingFunctions();
    else
        adder.renameRunningFunctions();
    adder.addLines();
}

} // namespace opscope
