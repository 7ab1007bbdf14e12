#include "readers/xspace/xspace_mapping.h"

#include "base/text.h"
#include "base/units.h"
#include "passes/cause_chains.h"
#include "passes/nesting.h"
#include "passes/work_names.h"
#include "profile/self_time.h"
#include "readers/json/trace_header.h"
#include "readers/trace/frame_sweep.h"
#include "readers/trace/launch_configs.h"
#include "readers/xspace/op_naming.h"
#include "readers/xspace/xspace_keys.h"
#include "readers/xspace/xspace_memory.h"
#include "readers/xspace/xspace_relations.h"

#include <absl/container/flat_hash_set.h>

namespace opscope {
namespace {

using Work = XSpaceLines::Work;

const TextKey kLongName{"long_name"};
const TextKey kHloCategory{"hlo_category"};
const NumberKey kModelFlops{"model_flops"};
const NumberKey kFlops{"flops"};
const NumberKey kBytesAccessed{"bytes_accessed"};
const NumberKey kDeviceOffsetPicos{"device_offset_ps"};
const NumberKey kDeviceDurationPicos{"device_duration_ps"};

/// Parses a name such as `MemcpyH2D` and details such as `kind_src:pageable kind_dst:device size:4096`.
Copy parseCopy(std::string_view name, std::string_view details)
{
    using Direction = Copy::Direction;
    Copy copy{.isPageable = text::contains(details, "pageable"), .isToPeer = text::contains(name, "P2P")};
    if (text::contains(name, "H2D"))
        copy.direction = Direction::HostToDevice;
    else if (text::contains(name, "D2H"))
        copy.direction = Direction::DeviceToHost;
    else if (text::contains(name, "D2D") || copy.isToPeer)
        copy.direction = Direction::DeviceToDevice;
    for (const std::string_view word : text::split(details, " ")) {
        if (word.starts_with("size:") || word.starts_with("num_bytes:"))
            copy.bytes = text::toInteger(text::after(word, ":"));
    }
    return copy;
}

class XSpaceMapping : public TraceMapping {
public:
    XSpaceMapping(Events& events, HloModules modules)
        : m_events(events), m_builder(events.builder), m_slices(events.slices), m_modules(std::move(modules)),
          m_naming(events, m_modules), m_lines(events)
    {
    }

    void findRelations(SliceRelations& relations) override
    {
        m_builder.provenance().producer = "TensorFlow 2 or JAX";
        m_builder.provenance().stacksHint =
            "TensorFlow and JAX record Python frames only with python_tracer_level=1. The source lines of XLA ops "
            "are in the xplane.pb, and not in its trace.json.gz export.";
        m_builder.provenance().flopsHint = "XLA states the flops of its ops on a TPU, and not on a GPU or a CPU.";
        m_builder.provenance().runsPython = true;
        restoreLongNames();
        findXSpaceRelations(m_events, m_lines, relations);
    }

    void nameOps(const SliceRelations& relations, OpTable& ops) override
    {
        const OpId firstOp(m_builder.profile().ops.size());
        const PerSlice<StackId> stacks = findStacks(relations);
        // Whether a kernel counts towards its op's `runs` depends on the host's ops, so those go first.
        for (const LaneId lane : m_events.lanes()) {
            if (m_lines.workOf(lane) == Work::Host)
                nameHostOps(lane, stacks, ops);
        }
        for (const LaneId lane : m_events.lanes()) {
            if (m_lines.workOf(lane) == Work::GpuStream)
                nameKernels(lane, stacks, ops);
            else if (m_lines.workOf(lane) == Work::TpuOps)
                nameTpuOps(lane, stacks, ops);
        }
        addXSpaceMemory(m_events, firstOp);
    }

private:
    /// Gives the slices of a JSON export their true names. The export puts the short label in the name, and the true
    /// name in an argument.
    void restoreLongNames()
    {
        for (const SliceId slice : m_events.sliceIds()) {
            if (const StringId longName = m_events.textId(slice, kLongName)) {
                m_events.addText(slice, xspace::kDisplayName, m_slices.name[slice]);
                m_builder.replaceNameInFile(slice, longName);
            }
        }
    }

    /// Returns each slice's stack. It consists of the Python frames around the first slice on its chain of causes whose
    /// thread has any frames.
    PerSlice<StackId> findStacks(const SliceRelations& relations)
    {
        const auto isFrame = [&](SliceId slice) { return m_slices.kind[slice] == SliceKind::PythonFrame; };
        Column<LaneId, bool> hasFrames(m_events.lanes().last);
        bool anyFrames = false;
        for (const SliceId slice : m_events.sliceIds()) {
            if (isFrame(slice)) {
                hasFrames[m_slices.lane[slice]] = true;
                anyFrames = true;
            }
        }
        PerSlice<StackId> stacks(relations.slices);
        if (!anyFrames)
            return stacks;

        for (const LaneId lane : m_events.lanes()) {
            if (!hasFrames[lane])
                continue;
            FrameSweep sweep(m_events, lane);
            for (const SliceId slice : m_events.lane(lane).slices) {
                if (!isFrame(slice))
                    stacks[slice] = sweep.stackAround(slice);
            }
        }
        const auto hasOwnStack = [&](SliceId slice) { return hasFrames[m_slices.lane[slice]] && !isFrame(slice); };
        const PerSlice<SliceId> callers = CauseChains(m_slices, relations).firstWhere(hasOwnStack);
        for (const SliceId slice : m_events.sliceIds())
            stacks[slice] = callers[slice] ? stacks[callers[slice]] : StackId();
        return stacks;
    }

    /// Returns the op for `named`. The source lines that created an XLA op say more than the frames that ran it, so
    /// they are preferred as its stack.
    static OpId opFor(const OpNaming::Named& named, StackId framesAround, OpTable& ops)
    {
        return ops.get(named.path, named.type, named.stack ? named.stack : framesAround, named.gradient);
    }

    void nameHostOps(LaneId lane, const PerSlice<StackId>& stacks, OpTable& ops)
    {
        m_builder.progress().check();
        for (const SliceId slice : m_events.lane(lane).slices) {
            const OpNaming::Named named = m_naming.hostEvent(slice);
            if (!named.path)
                continue;
            m_hostPaths.insert(named.path);
            ops.assign(slice, opFor(named, stacks[slice], ops), SliceKind::Cpu);
        }
        computeSelfTimes(m_builder, lane);
    }

    void nameKernels(LaneId lane, const PerSlice<StackId>& stacks, OpTable& ops)
    {
        m_builder.progress().check();
        for (const SliceId slice : m_events.lane(lane).slices) {
            if (m_lines.workOf(slice) != Work::GpuStream)
                continue;
            const OpNaming::Named named = m_naming.gpuEvent(slice);
            const OpId op = named.path ? opFor(named, stacks[slice], ops) : ops.unattributed(slice, stacks[slice]);
            ops.assign(slice, op, SliceKind::Accelerator, !m_hostPaths.contains(named.path));
            m_builder.setSelfTime(slice, m_slices.duration[slice]);
            m_builder.setDetails(slice, detailsOf(slice));
        }
    }

    StatedCostId statedCostOf(SliceId slice)
    {
        // Control flow states the cost of the ops inside it, which have slices of their own.
        const std::string_view category = m_events.text(slice, kHloCategory);
        if (category == "while" || category == "conditional" || category == "call")
            return {};
        // Every part of an asynchronous op states the cost of the whole, so only the last part keeps it.
        if (category.ends_with("-start") || category.ends_with("-update"))
            return {};
        const auto amount = [&](const NumberKey& key) {
            return std::max<std::int64_t>(m_events.number(slice, key).value_or(0), 0);
        };
        const StatedCost cost{.flops = amount(kModelFlops) > 0 ? amount(kModelFlops) : amount(kFlops),
                              .bytes = amount(kBytesAccessed),
                              .mainMemoryBytes = m_events.size(slice, xspace::kHbmBytes),
                              .isAsynchronous = category.ends_with("-done")};
        return cost.flops > 0 || cost.bytes > 0 ? m_builder.statedCost(cost) : StatedCostId();
    }

    SliceDetails detailsOf(SliceId slice)
    {
        SliceDetails details{.statedCost = statedCostOf(slice)};
        if (const StringId category = m_events.textId(slice, kHloCategory))
            details.statedWork = m_categoryKinds.get(category, [&] { return kindOfHloCategory(m_builder[category]); });
        if (const StringId written = m_events.textId(slice, xspace::kKernelDetails))
            details.launchConfig =
                m_launchConfigs.get(written, [&] { return parseKernelDetails(m_builder, m_builder[written]); });
        if (const StringId written = m_events.textId(slice, xspace::kCopyDetails))
            details.copy = m_builder.copy(parseCopy(m_events.name(slice), m_builder[written]));
        return details;
    }

    void nameTpuOps(LaneId lane, const PerSlice<StackId>& stacks, OpTable& ops)
    {
        m_builder.progress().check();
        for (const SliceId slice : m_events.lane(lane).slices) {
            const SliceId module = m_lines.moduleAround(slice);
            const OpNaming::Named named = m_naming.tpuEvent(slice, module ? m_slices.name[module] : StringId());
            ops.assign(slice, named.path ? opFor(named, stacks[slice], ops) : ops.unattributed(slice),
                       SliceKind::Accelerator);
            m_builder.setDetails(slice, detailsOf(slice));
            if (const StringId label = m_events.textId(slice, xspace::kDisplayName))
                m_builder.setName(slice, label);
            if (!m_slices.step[slice])
                takeStepFromStepsLine(slice);
        }
        if (!computeSelfTimesOnDeviceClock(lane))
            computeSelfTimes(m_builder, lane);
    }

    /// Takes the slice's step from the TPU's `Steps` line, which has one event for each step, named by its number.
    void takeStepFromStepsLine(SliceId slice)
    {
        const SliceId stepEvent = m_lines.stepAround(slice);
        const std::int64_t number = stepEvent ? text::toInteger(m_events.name(stepEvent)).value_or(-1) : -1;
        if (number >= 0)
            m_builder.setStep(slice, m_builder.step(number));
    }

    /// Computes self times from the times that a TPU states itself, since the event's own duration can be many times
    /// longer. Returns false, and changes nothing, unless every op of the lane states them.
    bool computeSelfTimesOnDeviceClock(LaneId lane)
    {
        const IdRange<SliceId> range = m_events.lane(lane).slices;
        const auto isUsable = [](std::optional<Ticks> picos) {
            return picos && *picos >= 0 && *picos <= kLongestTicks;
        };
        Slices onDevice;
        for (const SliceId slice : range) {
            const auto start = m_events.number(slice, kDeviceOffsetPicos);
            const auto duration = m_events.number(slice, kDeviceDurationPicos);
            if (!isUsable(start) || !isUsable(duration))
                return false;
            onDevice.add({.start = *start, .duration = *duration, .lane = LaneId(0), .kind = SliceKind::Accelerator});
        }

        const std::vector<SliceId> formerIds = onDevice.sortFrom(0);
        const Ticks picosPerTick = units::picosPerTick(m_events.clock.ticksPerMicro);
        sweepSelfTime(onDevice, onDevice.ids(), 0, std::numeric_limits<Ticks>::max(), [&](SliceId sorted, Ticks picos) {
            const SliceId unsorted = formerIds.empty() ? sorted : formerIds[sorted.index];
            const SliceId slice(range.first + unsorted.index);
            m_builder.setSelfTime(slice, m_slices.self[slice] + picos / picosPerTick);
        });
        return true;
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    const Slices& m_slices;
    HloModules m_modules;
    OpNaming m_naming;
    XSpaceLines m_lines;
    absl::flat_hash_set<PathId> m_hostPaths;
    Memo<StringId, LaunchConfigId> m_launchConfigs;
    Memo<StringId, std::optional<WorkKind>> m_categoryKinds;
};

} // namespace

std::unique_ptr<TraceMapping> xspaceMapping(Events& events, HloModules modules)
{
    return std::make_unique<XSpaceMapping>(events, std::move(modules));
}

std::unique_ptr<TraceMapping> xspaceExportMapping(Events& events, const TraceHeader& /*header*/)
{
    if (!events.anyProcess(XSpaceLines::isPlaneName))
        return nullptr;
    return xspaceMapping(events, HloModules(events.builder));
}

} // namespace opscope
