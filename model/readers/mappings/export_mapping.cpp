/// Reads back what `writeTimeline` wrote. docs/stored-formats.md describes the tables.

#include "base/text.h"
#include "base/units.h"
#include "readers/mappings/export_header.h"
#include "readers/mappings/mappings.h"
#include "readers/trace/marks.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

const NumberKey kOp{"opscope.op"};
const NumberKey kStep{"opscope.step"};
const NumberKey kSelf{"opscope.self"};
const NumberKey kRuns{"opscope.runs"};
const NumberKey kDetails{"opscope.details"};
const NumberKey kWork{"opscope.work"};
const NumberKey kThread{"opscope.thread"};
const NumberKey kOwnId{"opscope.id"};
const NumberKey kParent{"opscope.parent"};
const NumberKey kLauncher{"opscope.launcher"};

/// Says whether the blocks and failures of a pool refer only to samples that its counter has. Only a ledger's do.
bool fitsSamples(const Counter& pool, std::size_t sampleCount)
{
    const auto fitsBlock = [&](const Allocation& block) {
        return block.birthSample < sampleCount && (block.deathSample < sampleCount || block.deathSample == kNoIndex);
    };
    const auto fitsFailure = [&](const OutOfMemory& failure) { return failure.sample < sampleCount; };
    if (!pool.isLedger)
        return pool.failures.empty();
    return std::ranges::all_of(pool.allocations, fitsBlock) && std::ranges::all_of(pool.failures, fitsFailure);
}

/// Maps a timeline export. It states every slice's op, step and self time, so nothing is left for the passes to find.
class ExportMapping : public TraceMapping {
public:
    ExportMapping(Events& events, ExportHeader header)
        : m_events(events), m_builder(events.builder), m_slices(events.slices), m_header(std::move(header))
    {
    }

    void findRelations(SliceRelations& /*relations*/) override
    {
        describeRecording();
        m_events.clock.originPicos += m_header.epochPicos;
        if (m_events.sliceIds().first == 0)
            m_builder.provenance().basePicos = m_header.epochPicos;
        returnToWholeMicros();
        addDevices();
        for (const LaneId lane : m_events.lanes()) {
            // Counters are written on thread 0, which in the tables stands for no thread.
            if (const std::int64_t thread = text::toInteger(m_builder[m_events.thread(lane).id]).value_or(0))
                m_laneOfThread[thread] = lane;
        }
        for (const LaneId lane : m_events.lanes()) {
            const std::int64_t process = text::toInteger(m_builder[m_events.process(lane).id]).value_or(0);
            if (process >= 1 && process <= std::ssize(m_devices))
                m_builder.placeLane(lane, m_devices[static_cast<std::size_t>(process - 1)]);
        }
        m_events.placeOtherLanes(DeviceRole::Other);
    }

    void nameOps(const SliceRelations& /*relations*/, OpTable& /*ops*/) override
    {
        addOps();
        for (const SliceId slice : m_events.sliceIds())
            mapSlice(slice);
        for (const ExportHeader::ExportedRecord& record : m_header.records)
            addRecord(record);
        for (const Arrow& arrow : arrowsOf(m_events))
            addArrow(arrow);
        const std::size_t firstCounter = m_builder.profile().counters.size();
        addCounters(m_events, false);
        addPools(CounterId(firstCounter));
        returnToOwnThreads();
        if (m_header.statesLinks)
            addLinks();
    }

private:
    void describeRecording()
    {
        // An export is written lane by lane, so one that is cut short lacks whole lanes of every step.
        const bool isCut = m_builder.notes().hasLoss();
        m_header.hasWholeSteps = m_header.hasWholeSteps && !isCut;
        const std::string_view lack = isCut ? "is cut short" : "is filtered";

        Provenance& provenance = m_builder.provenance();
        provenance.producer = fmt::format("{}, exported by opscope", text::before(m_header.producer, ", exported"));
        provenance.versions = m_header.versions;
        provenance.mean = m_header.mean;
        provenance.stacksHint = "The recording that this was exported from has no Python stacks.";
        provenance.flopsHint = "This export has no shapes to count them from.";
        provenance.runsPython = m_header.runsPython;
        provenance.hasAutogradThreads = m_header.hasAutogradThreads;
        provenance.isPartialExport = provenance.isPartialExport || !m_header.hasWholeSteps;
        provenance.isExportWithoutMemory = provenance.isExportWithoutMemory || m_header.lacksMemory;
        provenance.lacksAcceleratorStreams = m_header.lacksStreams;
        provenance.isCapped = provenance.isCapped || m_header.isCapped;
        provenance.isMeantAsWholeJob = provenance.isMeantAsWholeJob || m_header.isWholeJob;
        m_builder.setStepSource(m_header.stepSource);
        if (m_header.profiledStepMicros)
            m_builder.setProfiledStep(*m_header.profiledStepMicros);
        if (!m_header.hasWholeSteps) {
            m_builder.notes().add(fmt::format("this export {}, so it gets no verdict, straggler or findings; open the "
                                              "recording itself, or export whole steps of it with -max_depth all",
                                              m_header.statesLinks ? lack : "is from an earlier release"));
        } else if (m_header.lacksMemory) {
            m_builder.notes().add("this export lacks the recording's blocks of memory, so it gets no advice on them");
        }
        if (m_header.hasLoss)
            m_builder.notes().addLoss("the recording that this was exported from is cut short or damaged");
    }

    OpId opAt(OpId position) const { return position ? m_ops[position.index] : OpId(); }

    void addOps()
    {
        for (const ExportHeader::ExportedOp& exported : m_header.ops)
            m_ops.push_back(m_builder.addOp(exported.op));
        for (std::size_t position = 0; position < m_ops.size(); ++position) {
            ExportHeader::ExportedOp& exported = m_header.ops[position];
            m_builder.op(m_ops[position]).forward = opAt(exported.op.forward);
            for (Input& input : exported.inputs)
                input.producer = opAt(input.producer);
            m_builder.setInputs(m_ops[position], exported.inputs);
        }
    }

    /// Converts the times back to whole microseconds if the exported recording had that tick. tfprof's mean rounds down
    /// to a tick, so a finer tick would give other means.
    void returnToWholeMicros()
    {
        constexpr Ticks kNanosPerMicro = 1000;
        if (m_header.ticksPerMicro != 1 || m_events.clock.ticksPerMicro != kNanosPerMicro)
            return;
        for (const SliceId slice : m_events.sliceIds()) {
            m_builder.setStart(slice, m_slices.start[slice] / kNanosPerMicro);
            m_builder.setDuration(slice, m_slices.duration[slice] / kNanosPerMicro);
        }
        for (Mark& mark : m_events.marks)
            mark.time /= kNanosPerMicro;
        m_events.clock.ticksPerMicro = 1;
    }

    LaneId laneOf(std::int64_t thread) const
    {
        const auto found = m_laneOfThread.find(thread);
        return found == m_laneOfThread.end() ? LaneId() : found->second;
    }

    /// Moves slices back to the lanes that they were recorded on. For the sake of other viewers, the export puts a
    /// slice on an extra thread if it does not nest in the others of its own.
    void returnToOwnThreads()
    {
        std::map<LaneId, LaneId> ownLanes;
        std::int64_t thread = 0;
        for (const ExportHeader::ExportedThread& exported : m_header.threads) {
            const LaneId own = laneOf(exported.firstThread);
            if (const LaneId lane = laneOf(++thread); lane && own) {
                ownLanes[lane] = own;
                m_builder.nameLane(own, exported.lane.name);
                m_builder.setNests(own, exported.lane.nests);
                m_builder.setStreamKind(own, exported.lane.streamKind);
            }
        }
        for (const SliceId slice : m_events.sliceIds()) {
            if (const LaneId stated = laneOf(m_events.number(slice, kThread).value_or(0)))
                m_builder.setLane(slice, stated);
            else if (const auto own = ownLanes.find(m_slices.lane[slice]); own != ownLanes.end())
                m_builder.setLane(slice, own->second);
        }
    }

    /// Returns the rank with this name. The file's own rank becomes the first that is asked for.
    RankId rankNamed(StringId name)
    {
        const auto [entry, isNew] = m_ranks.try_emplace(name, m_events.rank);
        if (isNew && m_ranks.size() > 1)
            entry->second = m_builder.addRank({});
        if (isNew && name)
            m_builder.nameRank(entry->second, name);
        return entry->second;
    }

    void addDevices()
    {
        for (ExportHeader::ExportedRank& exported : m_header.ranks) {
            const RankId rank = rankNamed(exported.rank.name);
            m_builder.describeRank(rank, exported.rank.host, exported.rank.worldSize);
            if (!m_header.hasWholeSteps)
                continue;
            m_builder.setUnprofiledSteps(rank, std::move(exported.rank.unprofiledMicros));
            m_builder.stateRank({rank,
                                 {m_header.ticksPerMicro, m_header.epochPicos + *m_header.originPicos},
                                 exported.rank.backlogEnd,
                                 std::move(exported.steps),
                                 std::move(exported.rank.startUp),
                                 std::move(exported.rank.profilersOwn)});
        }
        for (const ExportHeader::ExportedDevice& exported : m_header.devices) {
            Device device = exported.device;
            device.rank = rankNamed(exported.rankName);
            m_devices.push_back(m_builder.addDevice(device, m_events.clock));
        }
    }

    /// Says whether `outer` lies on the lane of `inner` and will come before it once they are sorted.
    bool mayBeParent(SliceId outer, SliceId inner) const
    {
        const auto order = [&](SliceId slice) {
            return std::tuple(m_slices.start[slice], -m_slices.duration[slice], slice);
        };
        return m_slices.lane[outer] == m_slices.lane[inner] && order(outer) < order(inner);
    }

    /// Gives the slices their parents and launchers, and adds the recorded waits.
    void addLinks()
    {
        absl::flat_hash_map<std::int64_t, SliceId> sliceWithId;
        for (const SliceId slice : m_events.sliceIds()) {
            if (const std::optional<std::int64_t> id = m_events.number(slice, kOwnId))
                sliceWithId[*id] = slice;
        }
        const auto find = [&](std::optional<std::int64_t> id) {
            const auto found = id ? sliceWithId.find(*id) : sliceWithId.end();
            return found == sliceWithId.end() ? SliceId() : found->second;
        };
        for (const SliceId slice : m_events.sliceIds()) {
            if (const SliceId parent = find(m_events.number(slice, kParent)); parent && mayBeParent(parent, slice))
                m_builder.setParent(slice, parent);
            if (const SliceId launcher = find(m_events.number(slice, kLauncher)); launcher && launcher != slice)
                m_builder.setLauncher(slice, launcher);
        }
        const auto named = [&](const std::optional<ExportHeader::ExportedWait::Stream>& stream) {
            return stream ? std::optional(StreamName{laneOf(stream->thread), stream->number}) : std::nullopt;
        };
        for (const ExportHeader::ExportedWait& wait : m_header.waits) {
            if (const SliceId call = find(wait.call))
                m_builder.addRecordedWait({call, named(wait.waiting), named(wait.awaited), find(wait.eventRecord)});
        }
    }

    /// Gives the counters from `first` on their blocks of memory.
    void addPools(CounterId first)
    {
        std::map<std::pair<DeviceId, StringId>, CounterId> counters;
        for (CounterId id = first; id.index < m_builder.profile().counters.size(); ++id.index)
            counters[{m_builder.counter(id).device, m_builder.counter(id).name}] = id;
        for (ExportHeader::ExportedPool& pool : m_header.pools) {
            CounterId& id = counters[{m_devices[pool.device], pool.counter.name}];
            if (!id)
                id = m_builder.addCounter(
                    {.device = m_devices[pool.device], .name = pool.counter.name, .isBytes = true});
            if (!fitsSamples(pool.counter, m_builder.counter(id).samples.size())) {
                m_builder.provenance().isExportWithoutMemory = true;
                continue;
            }
            for (Allocation& block : pool.counter.allocations) {
                block.op = opAt(block.op);
                block.birth = onFilesClock(block.birth);
                block.death = block.death == Allocation::kNever ? block.death : onFilesClock(block.death);
            }
            for (OutOfMemory& failure : pool.counter.failures)
                failure.op = opAt(failure.op);
            Counter& counter = m_builder.counter(id);
            counter.isLedger = pool.counter.isLedger;
            counter.restartsEachStep = pool.counter.restartsEachStep;
            counter.reserved = counters[{m_devices[pool.device], pool.reservedName}];
            counter.allocations = std::move(pool.counter.allocations);
            counter.failures = std::move(pool.counter.failures);
        }
    }

    /// Converts ticks since the start of the exported recording to ticks on the clock of the file that is being read.
    Ticks onFilesClock(Ticks exported) const
    {
        const Wide exportedPicos = Wide{exported} * units::picosPerTick(m_header.ticksPerMicro);
        const Wide picos = m_header.epochPicos + *m_header.originPicos + exportedPicos - m_events.clock.originPicos;
        const Wide ticks = picos / units::picosPerTick(m_events.clock.ticksPerMicro);
        return static_cast<Ticks>(
            std::clamp<Wide>(ticks, std::numeric_limits<Ticks>::min(), std::numeric_limits<Ticks>::max()));
    }

    StepId stepNumbered(std::int64_t number) { return number < 0 ? StepId() : m_builder.step(number); }

    void addRecord(const ExportHeader::ExportedRecord& exported)
    {
        OpRecord record = exported.record;
        record.op = opAt(record.op);
        record.step = stepNumbered(exported.stepNumber);
        // All devices of one file share its clock, so any of them can say which clock the time is on.
        if (m_header.originPicos && exported.time >= 0 && !m_devices.empty()) {
            record.device = m_devices.front();
            record.time = onFilesClock(exported.time);
        }
        m_builder.addOpRecord(record);
    }

    /// Returns the row of `table` that the slice's argument names, or the default value if it names no row.
    template <class Value>
    Value rowNamedBy(SliceId slice, const NumberKey& key, const std::vector<Value>& table) const
    {
        const std::int64_t index = m_events.number(slice, key).value_or(-1);
        return index >= 0 && index < std::ssize(table) ? table[static_cast<std::size_t>(index)] : Value();
    }

    void mapSlice(SliceId slice)
    {
        const std::string_view category = m_builder[m_events.category(slice)];
        const OpId op = rowNamedBy(slice, kOp, m_ops);
        m_builder.setStep(slice, stepNumbered(m_events.number(slice, kStep).value_or(-1)));
        SliceDetails details = rowNamedBy(slice, kDetails, m_header.details);
        const std::int64_t work = m_events.number(slice, kWork).value_or(-1);
        if (work >= 0 && work <= static_cast<std::int64_t>(WorkKind::Collective))
            details.statedWork = static_cast<WorkKind>(work);
        m_builder.setDetails(slice, details);
        m_builder.setOp(slice, op, category == "python" ? SliceKind::PythonFrame : SliceKind::Drawn, false);
        if (category == "python" || category == "drawn")
            return;
        if (!op || (category != "cpu" && category != "accelerator")) {
            m_builder.notes().add("a slice with a category or an op that the export lacks is drawn but not summed");
            m_builder.provenance().isPartialExport = true;
            return;
        }

        const bool counted = m_events.number(slice, kRuns).value_or(1) != 0;
        m_builder.setOp(slice, op, category == "cpu" ? SliceKind::Cpu : SliceKind::Accelerator, counted);
        Wide self = m_slices.duration[slice];
        if (const auto stated = m_events.number(slice, kSelf))
            self = Wide{*stated} * m_events.clock.ticksPerMicro / m_header.ticksPerMicro;
        m_builder.setSelfTime(slice, static_cast<Ticks>(std::clamp<Wide>(self, 0, kLongestTicks)));
    }

    void addArrow(const Arrow& arrow)
    {
        const std::string_view kind = m_builder[arrow.name];
        const OpId target = m_slices.op[arrow.to];
        // Arrows that follow from launchers and from ops' inputs will be drawn from those again.
        if (kind == "launch" && m_header.statesLinks && m_events.number(arrow.to, kLauncher))
            return;
        if (kind == "tensor" && target && !m_builder.profile().inputsOf(target).empty())
            return;
        if (kind == "launch" && !m_header.statesLinks && m_slices.kind[arrow.to] == SliceKind::Accelerator)
            m_builder.setLauncher(arrow.to, arrow.from);
        else
            m_builder.addFlow({arrow.from, arrow.to, FlowKind::Other});
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    const Slices& m_slices;
    ExportHeader m_header;
    std::vector<DeviceId> m_devices;
    std::vector<OpId> m_ops;
    std::map<StringId, RankId> m_ranks;
    std::map<std::int64_t, LaneId> m_laneOfThread;
};

} // namespace

std::unique_ptr<TraceMapping> exportMapping(Events& events, const TraceHeader& header)
{
    if (!header.exportTables)
        return nullptr;
    if (std::optional<ExportHeader> tables = parseExportHeader(events.builder, *header.exportTables))
        return std::make_unique<ExportMapping>(events, std::move(*tables));
    events.builder.provenance().isPartialExport = true;
    events.builder.notes().add("opscope's tables in this export are damaged, so it was read as a plain Chrome trace");
    return genericMapping(events, header);
}

} // namespace opscope
