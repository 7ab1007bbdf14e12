#pragma once

#include "base/progress.h"
#include "profile/profile.h"

#include <memory>

namespace opscope {

/// Says what a device's times mean until the clocks have been aligned.
struct Clock {
    std::int64_t ticksPerMicro = 1;
    /// The time on the producer's clock at tick 0, in picoseconds.
    Wide originPicos = 0;
};

/// No duration, and no time on the profile's clock, may pass this, so that a start plus a duration cannot overflow.
inline constexpr Ticks kLongestTicks = Ticks{1} << 61;

/// Holds what an export says about one rank's times. The passes could not work it out again from a part of a recording.
struct StatedRank {
    struct Step {
        std::int64_t number = 0;
        /// The interval lasts from the step's first slice until the host is done with the step.
        Interval onHost;
        bool isSteady = true;
    };

    RankId rank;
    /// All times here are on this clock.
    Clock clock;
    Ticks backlogEnd = 0;
    std::vector<Step> steps;
    std::vector<Interval> startUp;
    std::vector<Interval> profilersOwn;
};

/// Holds all that the readers have read, before the passes have made a profile of it.
struct Draft {
    Profile profile;
    Column<DeviceId, Clock> clocks;
    std::vector<StatedRank> statedRanks;
};

/// The only way for a reader to add to a profile. It interns what repeats, and keeps the columns of slices the same
/// length. Things may be added in any order, with times on their device's `Clock`. Members throw `FileError` for input
/// past a limit. Threads may use it at once only for different tables, or to set different rows of a plain column.
class ProfileBuilder {
public:
    explicit ProfileBuilder(Progress& progress);
    ~ProfileBuilder();

    /// Returns what has been added so far.
    const Profile& profile() const { return m_profile; }
    std::string_view operator[](StringId id) const { return m_profile.strings[id]; }
    Provenance& provenance() { return m_profile; }
    Notes& notes() { return m_profile.notes; }
    Progress& progress() { return m_progress; }

    /// Returns the id of `text`. Invalid UTF-8 is replaced, with a note, so every string in a profile is valid.
    StringId intern(std::string_view text);
    ListId list(const std::vector<StringId>& members);
    /// Adds `member` to a list that is a set in name order.
    void insert(ListId& set, StringId member);
    PathId path(PathId parent, StringId part);
    PathId path(PathId parent, std::string_view part) { return path(parent, intern(part)); }
    /// Returns the path of `name` under `parent`. It splits `name` at every `/`, and keeps empty parts.
    PathId splitPath(std::string_view name, PathId parent = {});
    FrameId frame(const Frame& frame);
    void setSource(FrameId frame, StringId source) { m_profile.frames[frame].source = source; }
    /// Records the frame that the Python frames' slices of this name stand for.
    void nameFrame(StringId sliceName, FrameId frame) { m_profile.frameOfName.grownTo(sliceName) = frame; }
    StackId stack(StackId parent, FrameId frame);
    StepId step(std::int64_t number);
    GpuId gpu(const Gpu& gpu);
    ShapeId shape(const std::vector<std::int64_t>& sizes);
    SignatureId signature(const Signature& signature);
    LaunchConfigId launchConfig(const LaunchConfig& config);
    CopyId copy(const Copy& copy);
    CollectiveId collective(const Collective& collective);
    StatedCostId statedCost(const StatedCost& cost);
    CapturedCallId capturedCall(const CapturedCall& call);
    DetailsId details(const SliceDetails& details);
    void setVariableValues(OpId op, std::string_view values) { m_profile.variableValues[op] = intern(values); }

    RankId addRank(const Rank& rank) { return m_profile.ranks.add(rank); }
    /// Adds the latest rank's digest. Every rank of a reduced job must get its digest as soon as it has been added.
    void addDigest(std::shared_ptr<const RankDigest> digest) { m_profile.digests.push_back(std::move(digest)); }
    void nameRank(RankId rank, StringId name) { m_profile.ranks[rank].name = name; }
    void describeRank(RankId rank, StringId host, std::int64_t worldSize);
    void setUnprofiledSteps(RankId rank, std::vector<std::vector<double>> micros)
    {
        m_profile.ranks[rank].unprofiledMicros = std::move(micros);
    }
    void setProfiledStep(double micros) { m_profile.profiledStepMicros = micros; }
    /// Records the time from which a file counts its timestamps. That of the first file stays.
    void stateBase(Wide picos) { m_profile.basePicos = m_profile.basePicos.value_or(picos); }
    void stateRank(StatedRank stated) { m_statedRanks.push_back(std::move(stated)); }
    void setStepSource(StepSource source) { m_profile.steps.source = std::move(source); }
    DeviceId addDevice(const Device& device, const Clock& clock);
    void setGpu(DeviceId device, GpuId gpu) { m_profile.devices[device].gpu = gpu; }
    LaneId addLane(const Lane& lane) { return m_profile.lanes.add(lane); }
    void nameLane(LaneId lane, StringId name) { m_profile.lanes[lane].name = name; }
    void setStreamKind(LaneId lane, StreamKind kind) { m_profile.lanes[lane].streamKind = kind; }
    void setNests(LaneId lane, bool nests) { m_profile.lanes[lane].nests = nests; }
    void setRecordedThread(LaneId lane, const RecordedThread& thread) { m_profile.lanes[lane].recorded = thread; }
    void placeLane(LaneId lane, DeviceId device) { m_profile.lanes[lane].device = device; }

    OpId addOp(const Op& op) { return m_profile.ops.edit().add(op); }
    /// Returns the op for editing, since an op is described bit by bit, often by several files. The reference lasts
    /// until the next `addOp`.
    Op& op(OpId id) { return m_profile.ops.edit()[id]; }
    /// Replaces the op's inputs, and returns the position of the first of them among the inputs of all ops.
    std::size_t setInputs(OpId op, std::span<const Input> inputs);
    /// Completes an input that was set before its producer was known.
    void setProducer(std::size_t input, OpId producer) { m_profile.inputs.edit()[input].producer = producer; }
    void addOpRecord(const OpRecord& record) { m_profile.opRecords.push_back(record); }

    SliceId addSlice(const Slice& slice);
    void reserveSlices(std::size_t count) { m_profile.slices.reserve(count); }
    /// Sorts the slices from `firstSlice` on with `Slices::sortFrom`, and returns its result. Each lane from
    /// `firstLane` on gets its range of slices.
    std::vector<SliceId> sortSlices(std::uint32_t firstSlice, std::uint32_t firstLane);
    /// Drops the slices from `count` on. Nothing may refer to them.
    void truncateSlices(std::size_t count) { m_profile.slices.truncate(count); }
    void setStart(SliceId slice, Ticks start) { m_profile.slices.start.edit()[slice] = start; }
    void setDuration(SliceId slice, Ticks duration) { m_profile.slices.duration.edit()[slice] = duration; }
    void setSelfTime(SliceId slice, Ticks self) { m_profile.slices.self.edit()[slice] = self; }
    void setLane(SliceId slice, LaneId lane) { m_profile.slices.lane.edit()[slice] = lane; }
    void setName(SliceId slice, StringId name) { m_profile.slices.name.edit()[slice] = name; }
    /// Sets the name, and lets SQL keep the one that other viewers of the file show.
    void replaceNameInFile(SliceId slice, StringId name);
    void setCategory(SliceId slice, StringId category) { m_profile.slices.category.edit().set(slice, category); }
    void setStep(SliceId slice, StepId step) { m_profile.slices.step[slice] = step; }
    void setParent(SliceId slice, SliceId parent) { m_profile.slices.parent.edit().set(slice, parent); }
    void setLauncher(SliceId slice, SliceId launcher) { m_profile.slices.launcher.edit().set(slice, launcher); }
    void setDetails(SliceId slice, const SliceDetails& its) { detailsOfSlices().set(slice, details(its)); }
    SparseColumn<SliceId, DetailsId>& detailsOfSlices() { return m_profile.slices.details.edit(); }
    void markPythonFrame(SliceId slice) { m_profile.slices.kind.edit()[slice] = SliceKind::PythonFrame; }
    /// Makes `slice` an execution of `op`.
    void setOp(SliceId slice, OpId op, SliceKind kind, bool counted);
    void addFlow(const Flow& flow) { m_profile.flows.edit().push_back(flow); }
    void addRecordedWait(const RecordedWait& wait) { m_profile.recordedWaits.edit().push_back(wait); }
    void addInstant(const InstantEvent& instant) { m_profile.instants.edit().push_back(instant); }
    /// Adds a block of arguments, and returns the id of its first entry. The ids of the others follow that one.
    ArgumentsId addArguments(ArgumentStore::Block block);

    CounterId addCounter(const Counter& counter) { return m_profile.counters.edit().add(counter); }
    /// Returns the counter for editing. The reference lasts until the next `addCounter`.
    Counter& counter(CounterId id) { return m_profile.counters.edit()[id]; }
    void addSample(CounterId counter, Sample sample) { m_profile.counters.edit()[counter].samples.push_back(sample); }
    void setReserved(CounterId pool, CounterId reserved) { m_profile.counters.edit()[pool].reserved = reserved; }

    /// Records a failed request at the counter's latest sample.
    void addFailure(CounterId counter, OutOfMemory failure);
    /// Adds a block that is born at the counter's latest sample, and returns its position among the counter's blocks.
    std::size_t addAllocation(CounterId counter, const Allocation& allocation);
    /// Records that the block at `position` dies at the counter's latest sample.
    void endAllocation(CounterId counter, std::size_t position, Ticks death);

    /// Gives up all that was added, for `completeProfile`. The builder is spent afterwards.
    Draft finish();

private:
    struct Indexes;

    Progress& m_progress;
    Profile m_profile;
    Column<DeviceId, Clock> m_clocks;
    std::vector<StatedRank> m_statedRanks;
    std::unique_ptr<Indexes> m_indexes;
};

} // namespace opscope
