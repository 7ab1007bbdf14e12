#pragma once

#include "base/memo.h"
#include "profile/builder.h"
#include "readers/trace/facts.h"
#include "readers/trace/trace_mapping.h"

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

    bool isFlowPoint() const { return kind != Kind::Instant && kind != Kind::Snapshot && kind != Kind::CounterValue; }
};

struct Process {
    StringId id;
    StringId name;
    /// None for the rank that wrote the file.
    RankId rank;
    /// None unless the process stands for a GPU and states its properties, as a plane of an XSpace does.
    GpuId gpu;
};

struct Thread {
    std::uint32_t process = 0;
    StringId id;
    /// Holds async spans, which are never summed.
    bool async = false;
};

/// One trace file as it was read, before a mapping gives it meaning. Its slices are already runs of the builder's
/// profile, all of kind `Drawn`; its threads are lanes, with no device yet.
class Events {
public:
    explicit Events(ProfileBuilder& profileBuilder);

    ProfileBuilder& builder;
    const Slices& slices;
    Clock clock;
    Facts facts;
    std::vector<Mark> marks;
    std::vector<Process> processes;
    /// The rank that wrote the file. It must be set before `map`.
    RankId rank;

    LaneId addLane(const Thread& thread, StringId name);
    SliceId addSlice(const Slice& slice, StringId category, FactsId sliceFacts);
    /// Call it now and then while reading. Once a part of the file has been read, it makes room for the events that the
    /// rest is likely to hold, which saves copying them as they grow.
    void reserveForRest();
    /// Puts the slices in the order of `Slices::sortFrom`, which every mapping needs, and tells each lane its own.
    void sort();
    /// Applies the mapping, and the passes that all traces share, to the sorted slices.
    void map(TraceMapping& mapping);

    IdRange<SliceId> sliceIds() const { return {m_firstSlice, static_cast<std::uint32_t>(slices.size())}; }
    IdRange<LaneId> lanes() const { return {m_firstLane, m_firstLane + static_cast<std::uint32_t>(m_threads.size())}; }
    const Lane& lane(LaneId id) const { return builder.profile().lanes[id]; }
    const Thread& thread(LaneId id) const { return m_threads[id.index - m_firstLane]; }
    const Process& process(LaneId id) const { return processes[thread(id).process]; }
    bool anyProcess(bool (*nameTest)(std::string_view)) const;
    /// The name, else the id.
    std::string processName(LaneId id) const;

    std::string_view name(SliceId slice) const { return builder[slices.name[slice]]; }
    StringId category(SliceId slice) const { return m_categories[slice]; }
    FactsId factsOf(SliceId slice) const { return m_factsOfSlices[slice]; }
    [[gnu::always_inline]] std::optional<std::int64_t> number(SliceId slice, const NumberKey& key) const
    {
        return facts.mayHave(key.id) ? facts.number(factsOf(slice), key) : std::nullopt;
    }
    /// A size in bytes. One that is negative, as one past 63 bits seems to be, is 0 with a note.
    std::optional<std::int64_t> size(SliceId slice, const NumberKey& key) const;
    [[gnu::always_inline]] StringId textId(SliceId slice, const TextKey& key) const
    {
        return facts.mayHave(key.id) ? facts.text(factsOf(slice), key) : StringId();
    }
    std::string_view text(SliceId slice, const TextKey& key) const { return builder[textId(slice, key)]; }
    /// Gives the slice one more argument.
    void addText(SliceId slice, const TextKey& key, StringId value);
    /// Frees the arguments of all slices, for a mapping that has read them. Those of the marks stay.
    void forgetFactsOfSlices();

    /// The frame that a Python frame's slice of this name stands for.
    FrameId frame(StringId frameName);
    /// The device with this name on the rank of `lane`, made on first use. `title` defaults to the name.
    DeviceId device(LaneId lane, std::string_view deviceName, DeviceRole role, std::string_view title = {});
    /// Gives each lane that has no device yet one for its process.
    void placeOtherLanes(DeviceRole role);

private:
    std::uint32_t m_firstSlice;
    std::uint32_t m_firstLane;
    bool m_hasReserved = false;
    SparseColumn<SliceId, StringId> m_categories;
    SparseColumn<SliceId, FactsId> m_factsOfSlices;
    std::vector<Thread> m_threads;
    Memo<StringId, FrameId> m_frames;
    std::map<std::tuple<RankId, std::string, DeviceRole>, DeviceId> m_devices;
};

} // namespace opscope
