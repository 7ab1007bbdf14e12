#pragma once

#include "base/memo.h"
#include "profile/builder.h"
#include "readers/trace/facts.h"
#include "readers/trace/trace_mapping.h"

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <map>

namespace opscope {

class CaptureFolder;

/// A mark is an event that is not a slice.
struct Mark {
    enum class Kind : std::uint8_t {
        Instant,
        /// A snapshot describes an object, such as a tensor.
        Snapshot,
        CounterValue,
        FlowStart,
        FlowStep,
        /// This end of a flow binds to the slice around it, as `FlowStart` and `FlowStep` do.
        FlowEnd,
        /// This end of a flow binds to the next slice on its lane.
        FlowEndBeforeSlice,
    };

    Ticks time = 0;
    /// The points of one flow share an id. For a counter, the field holds the bits of its value, a double.
    std::uint64_t id = 0;
    LaneId lane;
    StringId name;
    /// For a counter, the category holds the name of the series.
    StringId category;
    FactsId facts;
    ArgumentsId arguments;
    Kind kind = Kind::Instant;
    /// Holds the picoseconds that a `time` in nanoseconds leaves over, until the reader has chosen the tick.
    std::int16_t picos = 0;

    bool isFlowPoint() const { return kind != Kind::Instant && kind != Kind::Snapshot && kind != Kind::CounterValue; }
};

struct Process {
    StringId id;
    StringId name;
    /// The rank is none if the process belongs to the rank that wrote the file.
    RankId rank;
    /// The GPU is none unless the process stands for one and states its properties, as a plane of an XSpace does.
    GpuId gpu;
};

struct Thread {
    std::uint32_t process = 0;
    StringId id;
    /// True if the thread holds async slices, which are never summed.
    bool async = false;
    /// True if the file gives the thread no name.
    bool isUnnamed = false;
};

/// Holds one trace file as it was read, before a mapping gives it meaning. Its slices are in the builder's profile
/// already, all of kind `Drawn`. Its threads are lanes that have no device yet.
class Events {
public:
    explicit Events(ProfileBuilder& profileBuilder);

    ProfileBuilder& builder;
    const Slices& slices;
    Clock clock;
    Facts facts;
    std::vector<Mark> marks;
    std::vector<Process> processes;
    /// This rank wrote the file. It must be set before `map` is called.
    RankId rank;
    /// Holds the captures of graphs that lie beside the file. It is null if there are none.
    CaptureFolder* captureFolder = nullptr;
    /// The mapping fills in the scope that each of these slices opens, if it is a label such as a module's.
    absl::flat_hash_map<SliceId, PathId> scopesOfLabels;

    LaneId addLane(const Thread& thread, StringId name);
    SliceId addSlice(const Slice& slice, StringId category, FactsId sliceFacts);
    /// Makes room for the events that the rest of the file is likely to hold, which saves copying them as they grow.
    /// Call it now and then while reading. It acts once, when enough of the file has been read to estimate the rest.
    void reserveForRest();
    /// Puts the slices in the order of `Slices::sortFrom`, which every mapping needs, and gives each lane its range of
    /// slices.
    void sort();
    /// Removes the slices that pass `test`, and sorts the rest. The events must not have been mapped.
    void removeSlices(const std::function<bool(SliceId)>& test);
    /// Applies the mapping, and the passes that all traces share, to the sorted slices.
    void map(TraceMapping& mapping);

    IdRange<SliceId> sliceIds() const { return {m_firstSlice, static_cast<std::uint32_t>(slices.size())}; }
    IdRange<LaneId> lanes() const { return {m_firstLane, m_firstLane + static_cast<std::uint32_t>(m_threads.size())}; }
    const Lane& lane(LaneId id) const { return builder.profile().lanes[id]; }
    const Thread& thread(LaneId id) const { return m_threads[id.index - m_firstLane]; }
    const Process& process(LaneId id) const { return processes[thread(id).process]; }
    bool anyProcess(bool (*nameTest)(std::string_view)) const;
    /// Returns the name of the lane's process, or its id if it has no name.
    std::string processName(LaneId id) const;

    std::string_view name(SliceId slice) const { return builder[slices.name[slice]]; }
    StringId category(SliceId slice) const { return m_categories[slice]; }
    FactsId factsOf(SliceId slice) const { return m_factsOfSlices[slice]; }
    [[gnu::always_inline]] std::optional<std::int64_t> number(SliceId slice, const NumberKey& key) const
    {
        return facts.mayHave(key.id) ? facts.number(factsOf(slice), key) : std::nullopt;
    }
    /// Returns an argument that is a size in bytes, or none if the slice lacks it. A negative size gives 0 and adds a
    /// note. So does a size past 63 bits, which reads as negative.
    std::optional<std::int64_t> size(SliceId slice, const NumberKey& key) const;
    [[gnu::always_inline]] StringId textId(SliceId slice, const TextKey& key) const
    {
        return facts.mayHave(key.id) ? facts.text(factsOf(slice), key) : StringId();
    }
    std::string_view text(SliceId slice, const TextKey& key) const { return builder[textId(slice, key)]; }
    void setCategory(SliceId slice, StringId category) { m_categories.set(slice, category); }
    /// Gives the slice one more argument.
    void addText(SliceId slice, const TextKey& key, StringId value);
    /// Frees the arguments of all slices, for a mapping that has read them. Those of the marks stay.
    void forgetFactsOfSlices();

    /// Returns the frame that a Python frame's slice of this name stands for.
    FrameId frame(StringId frameName);
    /// Returns the device with this name on the rank of `lane`, and makes it on first use. `title` defaults to the
    /// name.
    DeviceId device(LaneId lane, std::string_view deviceName, DeviceRole role, std::string_view title = {});
    /// Places each lane that has no device yet on a device that is named after its process.
    void placeOtherLanes(DeviceRole role);

private:
    /// Adds to the profile what the file says and no figure depends on.
    void keepWording();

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
