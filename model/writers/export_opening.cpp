#include "writers/export_opening.h"

#include "base/units.h"
#include "profile/export_format.h"
#include "writers/export_tables.h"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

constexpr std::int64_t kAbsent = kAbsentInExport;

std::int64_t flag(bool isSet)
{
    return isSet ? 1 : 0;
}

/// Fills the tables with the part of a profile that is exported.
class TableFiller {
public:
    TableFiller(const Profile& profile, const ExportedPart& part, const Period& period, ExportTables& tables)
        : m_profile(profile), m_part(part), m_period(period), m_tables(tables), m_firstThreads(profile.lanes.size())
    {
    }

    void fill()
    {
        for (const OpId op : m_part.ops.ids())
            addOp(op);
        addOpRecords();
        for (const DetailsId details : m_part.details.ids())
            addDetails(m_profile.sliceDetails[details]);
        for (const DetailsId details : m_part.details.ids())
            addCapturedCall(details);
        Column<RankId, bool> isExported(m_profile.ranks.size());
        for (const DeviceId device : m_part.devices.ids()) {
            addDevice(m_profile.devices[device]);
            isExported[m_profile.devices[device].rank] = true;
        }
        for (const RankId rank : m_profile.ranks.ids()) {
            if (isExported[rank])
                addRank(rank);
        }
        addThreads();
        addWaits();
        for (const CounterId counter : m_part.hasMemory ? m_profile.counters.ids() : IdRange<CounterId>())
            addCounter(m_profile.counters[counter]);
    }

private:
    template <class IdType>
    std::int64_t number(IdType id)
    {
        return m_tables.number(id);
    }

    void addOp(OpId id)
    {
        const Op& op = m_profile.ops[id];
        const std::int64_t recordedSteps = m_period.step() ? 1 : op.recordedSteps;
        const std::int64_t position = m_tables.add(
            "ops", {number(op.path), number(op.type), number(m_profile.codeStack(id)), number(op.devices),
                    number(op.extraTypes), static_cast<std::int64_t>(op.kindOfGradient()), recordedSteps, op.parameters,
                    op.flopsPerRun, static_cast<std::int64_t>(op.role), m_part.ops[op.forward], number(op.stack),
                    number(op.shape), number(op.outputShapes), number(op.dataFormat)});
        if (op.placeInReplay)
            m_tables.add("replayed_ops", {position, number(op.placeInReplay), flag(op.continuesOp)});
        for (const Input& input : m_profile.inputsOf(id))
            m_tables.add("inputs",
                         {position, m_part.ops[input.producer], input.position, input.slot, flag(input.control)});
    }

    void addOpRecords()
    {
        for (const OpRecord& record : m_profile.opRecords) {
            if (m_part.ops[record.op] == kAbsent || !m_period.holds(record))
                continue;
            m_tables.add("tallies", {m_part.ops[record.op], m_profile.steps.numberOf(record.step).value_or(kAbsent),
                                     record.runCount, record.requestedBytes, record.peakBytes, record.residualBytes,
                                     record.outputBytes, record.device ? record.time : kAbsent});
        }
    }

    void addDevice(const Device& device)
    {
        constexpr double kMillion = 1e6;
        ExportTables::Row row{number(device.name), number(device.title), number(device.accelerator),
                              number(m_profile.ranks[device.rank].name), static_cast<std::int64_t>(device.role)};
        if (device.gpu) {
            const Gpu& gpu = m_profile.gpus[device.gpu];
            row.insert(row.end(),
                       {number(gpu.model), gpu.memoryBytes, gpu.major, gpu.minor, gpu.multiprocessors,
                        gpu.threadsPerMultiprocessor, gpu.sharedMemoryBytesPerMultiprocessor, gpu.warpSize,
                        std::llround(gpu.statedTeraflops * kMillion), std::llround(gpu.statedGbPerSecond * kMillion)});
        }
        m_tables.add("devices", row);
    }

    void addOperand(std::int64_t details, std::int64_t position, const Operand& operand)
    {
        ExportTables::Row row{details, position, number(operand.type), number(operand.value)};
        if (operand.shape)
            std::ranges::copy(m_profile.shapes[operand.shape], std::back_inserter(row));
        const std::int64_t added = m_tables.add("operands", row);
        if (operand.repeatedAxes != 0 || operand.isSparse)
            m_tables.add("strides", {added, operand.repeatedAxes, flag(operand.isSparse)});
    }

    std::int64_t addDetails(const SliceDetails& details)
    {
        const Signature* signature = details.signature ? &m_profile.signatures[details.signature] : nullptr;
        ExportTables::Row row{number(signature != nullptr ? signature->shapesText : StringId()),
                              number(details.kernelName)};
        if (details.launchConfig) {
            const LaunchConfig& config = m_profile.launchConfigs[details.launchConfig];
            row.insert(row.end(), config.grid.begin(), config.grid.end());
            row.insert(row.end(), config.block.begin(), config.block.end());
            row.insert(row.end(),
                       {config.registersPerThread.value_or(kAbsent), config.sharedMemoryBytes.value_or(kAbsent)});
        }
        const std::int64_t position = m_tables.add("details", row);

        if (signature != nullptr) {
            for (const Operand& operand : signature->operands)
                addOperand(position, operand.position, operand);
            if (signature->result.shape || signature->result.type)
                addOperand(position, kAbsent, signature->result);
        }
        if (details.copy) {
            const Copy& copy = m_profile.copies[details.copy];
            m_tables.add("copies", {position, static_cast<std::int64_t>(copy.direction), flag(copy.isPageable),
                                    copy.bytes.value_or(kAbsent), flag(copy.isToPeer)});
        }
        if (details.collective) {
            const Collective& call = m_profile.collectives[details.collective];
            m_tables.add("collectives",
                         {position, number(call.name), number(call.group), number(call.elementType),
                          number(call.members), call.sequence.value_or(kAbsent), call.groupSize, call.inputElements,
                          call.outputElements, call.destination.value_or(kAbsent), call.source.value_or(kAbsent)});
        }
        if (details.statedCost) {
            const StatedCost& cost = m_profile.statedCosts[details.statedCost];
            m_tables.add("costs", {position, cost.flops, cost.bytes, flag(cost.isAsynchronous),
                                   flag(cost.mainMemoryBytes.has_value()), cost.mainMemoryBytes.value_or(0)});
        }
        return position;
    }

    /// Adds the call with details of its own, which follow those of all slices.
    void addCapturedCall(DetailsId of)
    {
        if (const CapturedCallId id = m_profile.sliceDetails[of].captured) {
            const CapturedCall& call = m_profile.capturedCalls[id];
            const std::int64_t own = addDetails({.signature = call.signature, .statedCost = call.statedCost});
            m_tables.add("captured_calls", {m_part.details[of], number(call.type), own, call.number});
        }
    }

    void addRank(RankId id)
    {
        const Rank& rank = m_profile.ranks[id];
        std::vector<RankStep> steps;
        std::ranges::copy_if(m_profile.steps.of(id), std::back_inserter(steps),
                             [&](const RankStep& step) { return m_period.holds(step.step); });
        // The steps that are left out become a backlog, which the first exported step waits behind.
        const bool startsLate = !steps.empty() && steps.front().window.start > steps.front().extent.start;
        const Ticks backlogEnd = std::max(rank.backlogEnd, startsLate ? steps.front().window.start : 0);
        const std::int64_t position =
            m_tables.add("ranks", {number(rank.name), number(rank.host), rank.worldSize, backlogEnd});
        if (!m_part.hasWholeSteps)
            return;
        for (const RankStep& step : steps) {
            const Step& ofJob = m_profile.steps[step.step];
            m_tables.add("steps", {position, ofJob.number, step.extent.start, step.hostEnd, flag(ofJob.isSteady)});
        }
        for (const Interval& time : rank.startUp)
            m_tables.add("start_up", {position, time.start, time.end});
        for (const Interval& time : rank.profilersOwn)
            m_tables.add("profilers_own", {position, time.start, time.end});
        // The true step is that of the whole recording, and says nothing about one step that was chosen from it.
        for (const std::vector<double>& run :
             m_period.step() ? std::span<const std::vector<double>>() : rank.unprofiledMicros) {
            ExportTables::Row row{position};
            for (const double micros : run)
                row.push_back(std::llround(micros * 1e3));
            m_tables.add("unprofiled_steps", row);
        }
    }

    void addThreads()
    {
        std::int64_t thread = 0;
        for (const LaneId id : m_part.laneOfThread) {
            ++thread;
            if (m_firstThreads[id] == 0)
                m_firstThreads[id] = thread;
            const Lane& lane = m_profile.lanes[id];
            m_tables.add("threads", {m_firstThreads[id], number(lane.name), flag(lane.nests),
                                     static_cast<std::int64_t>(lane.streamKind)});
        }
    }

    void addWaits()
    {
        for (const RecordedWait& wait : *m_profile.recordedWaits) {
            // What such a wait is for lies before the export, and is over.
            if (!m_part.holds(wait.call) || (wait.eventRecord && !m_part.holds(wait.eventRecord)))
                continue;
            ExportTables::Row row{wait.call.index, wait.eventRecord ? std::int64_t{wait.eventRecord.index} : kAbsent};
            for (const std::optional<StreamName>& stream : {wait.waiting, wait.awaited}) {
                if (stream)
                    row.insert(row.end(), {stream->lane ? m_firstThreads[stream->lane] : 0, stream->number});
                else
                    row.insert(row.end(), {kAbsent, 0});
            }
            m_tables.add("waits", row);
        }
    }

    void addCounter(const Counter& counter)
    {
        if (!counter.isLedger && counter.allocations.empty())
            return;
        const Counter* reserved = counter.reserved ? &m_profile.counters[counter.reserved] : nullptr;
        const std::int64_t pool = m_tables.add("pools", {m_part.devices[counter.device], number(counter.name),
                                                         flag(counter.isLedger), flag(counter.restartsEachStep),
                                                         number(reserved != nullptr ? reserved->name : StringId())});
        for (const Allocation& block : counter.allocations) {
            m_tables.add("blocks",
                         {pool, block.birth, block.death == Allocation::kNever ? kAbsent : block.death, block.bytes,
                          block.address.value_or(kAbsent), m_part.ops[block.op], block.birthSample,
                          block.deathSample == kNoIndex ? kAbsent : std::int64_t{block.deathSample},
                          flag(block.persistent)});
        }
        for (const OutOfMemory& failure : counter.failures) {
            m_tables.add("failures",
                         {pool, failure.sample, failure.requestedBytes, failure.deviceFreeBytes.value_or(kAbsent),
                          failure.reservedFreeBytes.value_or(kAbsent), failure.largestFreeBlockBytes.value_or(kAbsent),
                          m_part.ops[failure.op]});
        }
    }

    const Profile& m_profile;
    const ExportedPart& m_part;
    const Period& m_period;
    ExportTables& m_tables;
    /// Holds the id of each lane's first thread, or 0 for a lane that is left out.
    Column<LaneId, std::int64_t> m_firstThreads;
};

} // namespace

void writeExportOpening(const Profile& profile, const ExportedPart& part, const Period& period, JsonWriter& json,
                        Sink& sink)
{
    json.key("opscope").beginObject();
    json.key("version").integer(kExportVersion);
    json.key("ticks_per_micro").integer(profile.ticksPerMicro);
    json.key("origin").string(units::exactMicros(exportedOrigin(profile), profile.ticksPerMicro));
    json.key("epoch").string(units::exactMicros(profile.origin - exportedOrigin(profile), profile.ticksPerMicro));
    json.key("runs_python").boolean(profile.runsPython);
    json.key("autograd_threads").boolean(profile.hasAutogradThreads);
    json.key("mean").string(profile.mean == Mean::PerOp ? "per_op" : "per_step");
    json.key("producer").string(profile.producer);
    if (!profile.versions.empty())
        json.key("versions").string(profile.versions);
    if (profile.profiledStepMicros)
        json.key("profiled_step_micros").number(*profile.profiledStepMicros);

    json.newLine().key("whole_steps").boolean(part.hasWholeSteps);
    json.key("lacks_memory").boolean(!part.hasMemory || profile.isExportWithoutMemory);
    json.key("lacks_streams").boolean(profile.lacksAcceleratorStreams);
    json.key("has_loss").boolean(profile.notes.hasLoss());
    const bool hasLastStep = profile.steps.empty() || period.holds(StepId(profile.steps.size() - 1));
    json.key("capped").boolean(profile.isCapped && hasLastStep);
    json.key("whole_job").boolean(profile.isMeantAsWholeJob);
    json.key("step_source").integer(static_cast<std::int64_t>(profile.steps.source.kind));
    json.key("step_description").string(profile.steps.source.description);

    ExportTables tables(profile);
    TableFiller(profile, part, period, tables).fill();
    tables.write(json, sink);
    json.endObject();
}

} // namespace opscope
