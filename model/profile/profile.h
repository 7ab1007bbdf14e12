#pragma once

#include "base/units.h"
#include "profile/argument_store.h"
#include "profile/notes.h"
#include "profile/ranks.h"
#include "profile/recorded_wait.h"
#include "profile/side_tables.h"
#include "profile/slices.h"
#include "profile/step_table.h"
#include "profile/string_pool.h"

#include <map>
#include <memory>
#include <span>
#include <string>

namespace opscope {

struct RankDigest;

/// A node of the tree of name scopes. A parent's id is smaller than its children's, and top-level nodes have no parent.
struct Path {
    PathId parent;
    StringId part;
    std::uint32_t depth = 1;
};

struct Frame {
    /// The frame's file, which is none for a built-in.
    StringId file;
    StringId function;
    /// The text of the line. It is none if the recording does not have it.
    StringId source;
    std::int32_t line = 0;
    /// Whether the frame is a built-in, or belongs to the standard library, an installed package or a generated file.
    /// A pass decides that once all frames are known.
    bool isLibrary = false;
    /// Whether the frame is one line of the function whose frame lies directly above it on the stack. Only the traces
    /// of `opscope record` have both kinds of frame.
    bool isLine = false;
};

/// A node of the tree of Python stacks: `frame` called from `parent`.
struct Stack {
    StackId parent;
    FrameId frame;
};

struct Input {
    /// The op that produces this input. It is none if the graph lacks that op.
    OpId producer;
    std::int32_t position = 0;
    std::int32_t slot = 0;
    bool control = false;
};

/// Says whether an op computes a gradient, and if so whether its stack is that of the forward code. Exports store these
/// values, so they must not change.
enum class Gradient : std::uint8_t { No = 0, OwnStack = 1, ForwardStack = 2 };

/// The type of the ops that only mark a step.
inline constexpr std::string_view kStepMarkerType = "ProfilerStep*";

/// The scope of the ops that stand for one kernel each, because no op is known to have launched it.
inline constexpr std::string_view kUnattributedScope = "(unattributed)";

/// What an op stands for. Exports store these values, so they must not change.
enum class OpRole : std::uint8_t {
    /// The op is the framework's own work.
    Operator = 0,
    /// The op names a region of the user's code, and does no work of its own.
    Annotation = 1,
    /// The op is a call into an accelerator's runtime or driver.
    RuntimeCall = 2,
};

/// A graph node, or in a trace all the slices with one path, type and stack.
struct Op {
    PathId path;
    StringId type;
    StackId stack;
    /// For a gradient op, the op whose stack the code view files it under, which may be the op itself. If it is none,
    /// the op's own stack is used.
    OpId forward;
    ListId devices;
    /// Further names that the account-type regex may match, such as `_trainable_variables`.
    ListId extraTypes;
    /// The op's shape, as text such as `3x4`. Here and in `outputShapes`, none means that a shape is unknown.
    StringId shape;
    ListId outputShapes;
    StringId dataFormat;
    /// A graph replay without a capture has its kernels in ops that differ only in this path, such as `(layer 3)/gemm`.
    /// Only `-merge_repeats` shows them apart. Any other op has none.
    PathId placeInReplay;
    std::uint32_t firstInput = 0;
    std::uint32_t inputCount = 0;
    /// The number of steps that mention the op, which `Mean::PerOp` divides by.
    std::uint32_t recordedSteps = 0;
    std::int64_t parameters = 0;
    std::int64_t flopsPerRun = 0;
    bool gradient = false;
    /// Whether an earlier op differs from this one only in `placeInReplay`, so that this one is not counted again.
    bool continuesOp = false;
    OpRole role = OpRole::Operator;

    Gradient kindOfGradient() const
    {
        if (forward)
            return Gradient::ForwardStack;
        return gradient ? Gradient::OwnStack : Gradient::No;
    }
};

/// Holds the figures that a producer records for an op at an instant rather than for one of its slices. They are its
/// memory, and executions that have no times.
struct OpRecord {
    OpId op;
    StepId step;
    /// The device on whose clock `time` was recorded. It is none if the record has no time.
    DeviceId device;
    Ticks time = 0;
    std::int64_t runCount = 0;
    std::int64_t requestedBytes = 0;
    std::int64_t peakBytes = 0;
    std::int64_t residualBytes = 0;
    std::int64_t outputBytes = 0;

    bool hasBytes() const { return (requestedBytes | peakBytes | residualBytes | outputBytes) != 0; }
};

enum class DeviceRole : std::uint8_t {
    /// The lanes are host threads that compute.
    Host,
    /// The lanes are host threads that launch an accelerator's work.
    Scheduling,
    /// The lanes are an accelerator's streams.
    Execution,
    /// The lanes add to no sum.
    Other,
};

/// Drops the parts of a TensorFlow device name that rarely differ: `/job:ps/replica:0/task:0/device:cpu:0` becomes
/// `ps/cpu:0`.
std::string shortDeviceName(std::string_view name);

/// A group of lanes and counters.
struct Device {
    StringId name;
    /// The heading in the timeline, and the process name in exports.
    StringId title;
    /// The physical accelerator whose work this device shows, or none. Several devices may share one.
    StringId accelerator;
    RankId rank;
    /// The GPU's properties. It is none unless the device shows a GPU whose properties were recorded.
    GpuId gpu;
    DeviceRole role = DeviceRole::Host;
    /// Whether the device repeats another device's slices, and so is left out until it is asked for.
    bool redundant = false;
};

/// Says where the producer put a lane's events. Ids are text, since they need not be numbers. Any field may be none.
struct RecordedThread {
    StringId processId;
    StringId processName;
    StringId threadId;
    /// Whether the file gives the thread no name, so that its lane has a made-up one.
    bool isUnnamed = false;
};

struct Lane {
    DeviceId device;
    StringId name;
    /// Whether the lane's slices nest, as a thread's do. An executor's slices are unrelated and may overlap, so the
    /// timeline packs them into as many rows as it takes.
    bool nests = true;
    IdRange<SliceId> slices;
    StreamKind streamKind = StreamKind::Independent;
    RecordedThread recorded;
};

enum class FlowKind : std::uint8_t { Tensor, Launch, Backward, Other };

struct Flow {
    SliceId from;
    SliceId to;
    FlowKind kind = FlowKind::Other;
};

/// Something that a thread recorded at one moment. It adds to no sum.
struct InstantEvent {
    Ticks time = 0;
    LaneId lane;
    StringId name;
    StringId category;
    ArgumentsId arguments;
    /// An allocation is drawn as part of its pool, and is kept as an instant only for SQL.
    bool isAllocation = false;

    auto order() const { return std::tuple(isAllocation, lane.index, time); }
};

struct Sample {
    Ticks time = 0;
    double value = 0;
};

struct Counter {
    DeviceId device;
    StringId name;
    bool isBytes = false;
    /// Whether releases between steps went unrecorded, so that what is live must be counted from each step's start.
    bool restartsEachStep = false;
    /// The counter's values, sorted by time.
    std::vector<Sample> samples;
    /// The blocks of a pool of memory, sorted by birth. Other counters have none.
    std::vector<Allocation> allocations;
    /// Whether the samples are an allocator's total after each of its events.
    bool isLedger = false;
    /// For a pool of memory, the counter of what it has reserved. It is none if that was not recorded.
    CounterId reserved;
    std::vector<OutOfMemory> failures;
    std::optional<AllocatorFacts> allocator;

    /// Formats a value in the counter's unit.
    std::string describe(double value) const;
};

/// How the mean over steps is taken.
enum class Mean : std::uint8_t {
    /// As in tfprof, each op's sum over the steps that mention it is divided by their number and rounded down.
    PerOp,
    /// The sum over all steps is divided by their number. Work outside the steps is left out.
    PerStep,
};

/// Says where a recording comes from, and what follows from that.
struct Provenance {
    std::string producer;
    /// The versions of the framework and of Python, as text. It is empty unless `opscope record` has noted them.
    std::string versions;
    std::vector<std::string> files;
    /// A text that tells the user why ops may lack stacks in this kind of recording, and what to do about it.
    std::string stacksHint;
    /// A text that tells the user why the recording has no flops, if it has none, and what to do about it.
    std::string flopsHint = "This kind of recording states neither flops nor the shapes to count them from.";
    Mean mean = Mean::PerStep;
    /// Whether the recording was read from tfprof's own inputs, so that it can be saved as a ProfileProto.
    bool isTfprofGraph = false;
    /// Whether the recording was read from a graph and RunMetadata files, so that more or an op log can be added.
    bool isMadeOfParts = false;
    bool lacksAcceleratorStreams = false;
    /// Whether the user asked for a job, by a folder or by several files, rather than for one rank of it.
    bool isMeantAsWholeJob = false;
    /// Whether the exporter stopped at its limit of events, so that the last step is incomplete.
    bool isCapped = false;
    /// Whether the recording is an export that may lack some of its steps' slices, or what ties them together. Advice
    /// on it could differ from that on the original, so none is given.
    bool isPartialExport = false;
    /// Whether the recording is an export that left out the original's blocks of memory.
    bool isExportWithoutMemory = false;
    /// Whether the start-up is as an export states it, and so is not looked for.
    bool hasStatedStartUp = false;
    /// Whether a host thread runs Python between its ops, even if the frames were not recorded.
    bool runsPython = false;
    /// Whether a thread of its own runs the backward pass while the main thread sleeps, as in PyTorch.
    bool hasAutogradThreads = false;
    /// Whether the recording has only the order of its events. Each event then takes one microsecond.
    bool lacksTimes = false;
    /// Whether the recording was read with what only SQL needs.
    bool isKeptForSql = false;
    /// The time on the producer's clock from which the first file counts its timestamps, in picoseconds. It is none if
    /// the format has no such base.
    std::optional<Wide> basePicos;
};

/// One recording, whatever its format. Readers fill it through a `ProfileBuilder` and the passes complete it; from then
/// on it is const and threads share it. Times count from the start of the recording, and no sum of a figure overflows.
struct Profile : Provenance {
    Notes notes;
    /// The notes that hold whatever the steps are. A profile with other steps starts from them.
    Notes notesBeforeSteps;
    /// Whether the arrows that follow from ops' inputs would pass their limit, and so are left out.
    bool hasTooManyArrows = false;

    std::int64_t ticksPerMicro = 1;
    /// The time on the producer's clock at the profile's time 0, in ticks.
    Wide origin = 0;
    Ticks end = 0;
    /// The steady step as the profiler recorded it. It is none unless the times have been corrected to the true step.
    std::optional<double> profiledStepMicros;

    Shared<StringPool> strings;
    Column<ListId, std::vector<StringId>> lists;
    Shared<Column<PathId, Path>> paths;
    Column<FrameId, Frame> frames;
    Shared<Column<StackId, Stack>> stacks;
    /// The frame that a Python frame's slice stands for, by the slice's name. The column ends at the last such name.
    Column<StringId, FrameId> frameOfName;
    Shared<Column<OpId, Op>> ops;
    Shared<std::vector<Input>> inputs;
    Column<RankId, Rank> ranks;
    Column<GpuId, Gpu> gpus;
    Column<DeviceId, Device> devices;
    Column<LaneId, Lane> lanes;
    StepTable steps;
    /// All slices, sorted by lane and start.
    Slices slices;
    std::vector<OpRecord> opRecords;
    /// The recorded arrows. `FlowIndex` adds those that follow from launches and from ops' inputs.
    Shared<std::vector<Flow>> flows;
    Shared<std::vector<RecordedWait>> recordedWaits;
    Shared<Column<CounterId, Counter>> counters;
    /// The instant events, sorted by their `order`.
    Shared<std::vector<InstantEvent>> instants;
    Shared<ArgumentStore> arguments;

    Column<DetailsId, SliceDetails> sliceDetails;
    Column<ShapeId, std::vector<std::int64_t>> shapes;
    Column<SignatureId, Signature> signatures;
    Column<LaunchConfigId, LaunchConfig> launchConfigs;
    Column<CopyId, Copy> copies;
    Column<CollectiveId, Collective> collectives;
    Column<StatedCostId, StatedCost> statedCosts;
    Column<CapturedCallId, CapturedCall> capturedCalls;
    /// The values of the variables that a checkpoint holds, as tfprof prints them.
    std::map<OpId, StringId> variableValues;

    /// The digest of each rank of a reduced job, which has neither ops nor slices. Any other recording has no digests.
    Column<RankId, std::shared_ptr<const RankDigest>> digests;

    bool isReduced() const { return !digests.empty(); }
    /// Says whether slices may have flops beyond those that the ops state.
    bool hasFlopsOfSlices() const { return !signatures.empty() || !statedCosts.empty(); }

    std::span<const StringId> list(ListId id) const { return id ? lists[id] : std::span<const StringId>(); }
    std::span<const Input> inputsOf(OpId op) const
    {
        return std::span(*inputs).subspan(ops[op].firstInput, ops[op].inputCount);
    }
    const Device& deviceOf(SliceId slice) const { return devices[lanes[slices.lane[slice]].device]; }
    RankId rankOf(SliceId slice) const { return deviceOf(slice).rank; }
    std::string_view rankName(RankId rank) const { return strings[ranks[rank].name]; }
    /// Returns what a rank is called in a list of ranks, where a lone process needs a name too.
    std::string_view rankTitle(RankId rank) const { return ranks[rank].name ? rankName(rank) : "(this process)"; }
    SliceDetails detailsOf(SliceId slice) const
    {
        return slices.details[slice] ? sliceDetails[slices.details[slice]] : SliceDetails();
    }
    /// Returns the number of elements in a tensor of this shape, or 0 if the shape is none.
    double elementCountOf(ShapeId shape) const;
    /// Returns the input shapes of this execution as text. It is none unless shapes were recorded for each execution.
    StringId shapesOf(SliceId slice) const;
    /// Returns what an accelerator's slice is called in lists of kernels. TensorFlow 1 seldom names kernels, and then
    /// the op's type stands in.
    StringId kernelNameOf(SliceId slice) const;
    std::int64_t picosPerTick() const { return units::picosPerTick(ticksPerMicro); }
    double micros(Ticks ticks) const { return static_cast<double>(ticks) / static_cast<double>(ticksPerMicro); }

    /// Replaces `out` with the parts of the path joined by `/`.
    void writeName(PathId path, std::string& out) const;
    std::string name(PathId path) const;
    std::string name(OpId op) const { return name(ops[op].path); }
    std::string name(SliceId slice) const;
    /// Returns the shapes of the op's inputs, as `0:3x4`, `1:unknown` and so on, joined by `separator`. Control inputs
    /// are left out.
    std::string inputShapes(OpId op, std::string_view separator) const;
    /// Returns the values that a checkpoint holds for the op's variable, or an empty text if there are none.
    std::string_view valuesOf(OpId op) const;
    bool isUnattributed(OpId op) const;
    /// Says whether `slice` is the host's execution of an op with this role.
    bool hasRole(SliceId slice, OpRole role) const
    {
        return slices.kind[slice] == SliceKind::Cpu && ops[slices.op[slice]].role == role;
    }
    /// Returns the frame that `slice` stands for. It is none unless `slice` is a Python frame's slice with a name.
    FrameId frameOf(SliceId slice) const
    {
        const bool isFrame =
            slices.kind[slice] == SliceKind::PythonFrame && slices.name[slice].index < frameOfName.size();
        return isFrame ? frameOfName[slices.name[slice]] : FrameId();
    }

    /// Returns the stack that the code view files the op under.
    StackId codeStack(OpId op) const { return ops[ops[op].forward ? ops[op].forward : op].stack; }
    /// Returns the frames of the stack, outermost first. A line stands for its function, whose own frame is left out.
    std::vector<FrameId> framesOf(StackId stack) const { return framesOf(*stacks, stack); }
    /// Does the same for a stack of another tree, such as the call tree.
    std::vector<FrameId> framesOf(const Column<StackId, Stack>& tree, StackId stack) const;
};

/// Returns the number in a rank's name such as `rank3`, or none for any other name.
std::optional<std::int64_t> numberOfRank(std::string_view name);

/// Returns how many ranks the job has beyond those that were recorded, as far as those state its size. It is 0
/// for a recording without collectives, in which nothing waits for them.
std::int64_t missingRankCount(const Profile& profile);

/// Throws `UsageError` if the recording is a reduced job, which has no ops or slices.
void requireWholeRecording(const Profile& profile);

} // namespace opscope
