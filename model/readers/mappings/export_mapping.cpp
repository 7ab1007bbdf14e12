/// Reads back what `writeTimeline` wrote. docs/formats.md describes the tables.

#include "base/text.h"
#include "base/units.h"
#include "readers/mappings/export_header.h"
#include "readers/mappings/mappings.h"
#include "readers/trace/marks.h"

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

/// Maps a timeline export. It states every slice's op, step and self time, so nothing is left for the passes to find.
class ExportMapping : public TraceMapping {
public:
    ExportMapping(Events& events, ExportHeader header)
        : m_events(events), m_builder(events.builder), m_slices(events.slices), m_header(std::move(header))
    {
    }

    void findRelations(SliceRelations& /*relations*/) override
    {
        Provenance& provenance = m_builder.provenance();
        provenance.producer = fmt::format("{}, exported by opscope", text::before(m_header.producer, ", exported"));
        provenance.mean = m_header.mean;
        provenance.stacksHint = "The recording that this was exported from has no Python stacks.";
        provenance.flopsHint = "A timeline export has no shapes to count them from. Open the recording itself.";
        provenance.runsPython = m_header.runsPython;
        provenance.hasAutogradThreads = m_header.hasAutogradThreads;
        m_events.clock.originPicos += m_header.epochPicos;
        returnToWholeMicros();
        addDevices();
        for (const LaneId lane : m_events.lanes()) {
            const std::int64_t process = text::toInteger(m_builder[m_events.process(lane).id]).value_or(0);
            if (process >= 1 && process <= std::ssize(m_devices))
                m_builder.placeLane(lane, m_devices[static_cast<std::size_t>(process - 1)]);
        }
        m_events.placeOtherLanes(DeviceRole::Other);
    }

    void nameOps(const SliceRelations& /*relations*/, OpTable& /*ops*/) override
    {
        for (const ExportHeader::ExportedOp& exported : m_header.ops) {
            const OpId op = m_builder.addOp(exported.op);
            if (exported.gradient == Gradient::ForwardStack)
                m_builder.op(op).forward = op;
            m_ops.push_back(op);
        }
        for (const SliceId slice : m_events.sliceIds())
            mapSlice(slice);
        for (const ExportHeader::ExportedRecord& record : m_header.records)
            addRecord(record);
        for (const Arrow& arrow : arrowsOf(m_events))
            addArrow(arrow);
        addCounters(m_events, false);
        returnToOwnThreads();
    }

private:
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

    /// Moves slices back to the threads that they were recorded on. For the sake of other viewers, the export puts a
    /// slice on an extra thread if it does not nest in the others of its own.
    void returnToOwnThreads()
    {
        std::map<std::int64_t, LaneId> laneOfThread;
        for (const LaneId lane : m_events.lanes()) {
            if (const auto thread = text::toInteger(m_builder[m_events.thread(lane).id]))
                laneOfThread[*thread] = lane;
        }
        for (const SliceId slice : m_events.sliceIds()) {
            const auto thread = m_events.number(slice, kThread);
            if (thread && laneOfThread.contains(*thread))
                m_builder.setLane(slice, laneOfThread[*thread]);
        }
    }

    void addDevices()
    {
        std::map<StringId, RankId> rankNamed{{StringId(), m_events.rank}};
        for (const ExportHeader::ExportedDevice& exported : m_header.devices) {
            RankId& rank = rankNamed[exported.rankName];
            if (!rank)
                rank = m_builder.addRank({.name = exported.rankName});
            Device device = exported.device;
            device.rank = rank;
            m_devices.push_back(m_builder.addDevice(device, m_events.clock));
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
        record.op = m_ops[exported.op];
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
        if (m_builder[arrow.name] == "launch" && m_slices.kind[arrow.to] == SliceKind::Accelerator)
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
};

} // namespace

std::unique_ptr<TraceMapping> exportMapping(Events& events, const TraceHeader& header)
{
    if (!header.exportTables)
        return nullptr;
    if (std::optional<ExportHeader> tables = parseExportHeader(events.builder, *header.exportTables))
        return std::make_unique<ExportMapping>(events, std::move(*tables));
    events.builder.notes().add("opscope's tables in this export are damaged, so it was read as a plain Chrome trace");
    return genericMapping(events, header);
}

} // namespace opscope
