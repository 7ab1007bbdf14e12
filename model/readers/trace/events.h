#pragma once

#include "profile/builder.h"
#include "readers/trace/facts.h"

#include <map>

namespace opscope {

/// An event that is no slice.
struct Mark {
    enum class Kind : std::uint8_t {
        Instant,
        /// The description of an object, such as a tensor.
        Snapshot,
        CounterValue,
        FlowStart,
        FlowStep,
        /// Binds to the slice around it, as the two before do.
        FlowEnd,
        /// Binds to the next slice.
        FlowEndBeforeSlice,
    };

    Ticks time = 0;
    /// Joins flow points. For a counter, the bits of its value.
    std::uint64_t id = 0;
    LaneId lane;
    StringId name;
    /// For a counter, the name of the series.
    StringId category;
    FactsId facts;
    Kind kind = Kind::Instant;
    /// What a time in nanoseconds leaves over, until the reader has chosen the tick.
    std::int16_t picos = 0;

    bool isFlowPoint() const { return kind >= Kind::FlowStart; }
};

struct Process {
    StringId id;
    StringId name;
};

struct Thread {
    std::uint32_t process = 0;
    StringId id;
    /// Holds async spans, which are never summed.
    bool async = false;
};

/// One trace file as it was read, before a mapping gives it meaning. Its slices are already runs of the builder's
/// profile, from `firstRun` on and all of kind `Drawn`; its threads are lanes, from `firstLane` on, with no device.
class Events {
public:
    explicit Events(ProfileBuilder& profileBuilder);

    ProfileBuilder& builder;
    Runs& runs;
    Clock clock;
    Facts facts;
    std::vector<Mark> marks;
    std::vector<Process> processes;
    /// Names the file among those of one job; empty for a job of one file that states no rank.
    std::string rank;
    /// The JSON around the events, if it is opscope's own.
    std::string opscopeHeader;

    LaneId addLane(const Thread& thread, StringId name);
    RunId addSlice(const Run& run, StringId category, FactsId sliceFacts);
    /// Makes room for `factor` times as many slices and marks as there are, which saves copying them as they grow.
    void reserve(double factor);
    /// Puts the slices in the order of `Runs::sortFrom`, which every mapping needs, and tells each lane its own.
    void sort();

    IdRange<RunId> slices() const { return {m_firstRun, static_cast<std::uint32_t>(runs.size())}; }
    IdRange<LaneId> lanes() const { return {m_firstLane, m_firstLane + static_cast<std::uint32_t>(m_threads.size())}; }
    Lane& lane(LaneId id) const { return builder.draft().lanes[id]; }
    Thread& thread(LaneId id) { return m_threads[id.index - m_firstLane]; }
    Process& process(LaneId id) { return processes[thread(id).process]; }
    bool anyProcess(bool (*nameTest)(std::string_view)) const;
    /// The name, else the id.
    std::string processName(LaneId id);

    std::string_view name(RunId run) const { return builder[runs.name[run]]; }
    StringId category(RunId run) const { return m_details[run.index - m_firstRun].category; }
    FactsId& factsOf(RunId run) { return m_details[run.index - m_firstRun].facts; }
    std::optional<std::int64_t> number(RunId run, Key key) { return facts.number(factsOf(run), key); }
    /// A size in bytes. One that is negative, as one past 63 bits seems to be, is 0 with a note.
    std::optional<std::int64_t> size(RunId run, Key key);
    StringId textId(RunId run, Key key) { return facts.text(factsOf(run), key); }
    std::string_view text(RunId run, Key key) { return builder[textId(run, key)]; }

    /// The frame that a Python frame's slice of this name stands for.
    FrameId frame(StringId frameName);
    /// The device with this name after the rank, made on first use. `title` defaults to the name.
    DeviceId device(std::string_view deviceName, DeviceRole role, std::string_view title = {});
    /// Gives each lane that has no device yet one for its process.
    void placeOtherLanes(DeviceRole role);

private:
    struct Detail {
        StringId category;
        FactsId facts;
    };

    std::uint32_t m_firstRun;
    std::uint32_t m_firstLane;
    std::vector<Detail> m_details;
    std::vector<Thread> m_threads;
    Column<StringId, FrameId> m_frames;
    std::map<std::pair<std::string, DeviceRole>, DeviceId> m_devices;
};

/// A value for each slice of one file.
template <class Value>
class PerSlice {
public:
    explicit PerSlice(const Events& events) : m_first(events.slices().first), m_values(events.slices().size()) {}
    Value& operator[](RunId run) { return m_values[run.index - m_first]; }
    const Value& operator[](RunId run) const { return m_values[run.index - m_first]; }

private:
    std::uint32_t m_first;
    std::vector<Value> m_values;
};

} // namespace opscope
