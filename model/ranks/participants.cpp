#include "ranks/participants.h"

#include "base/memo.h"
#include "base/number_types.h"
#include "base/text.h"
#include "passes/work_kinds.h"
#include "passes/work_names.h"

#include <cmath>
#include <map>

namespace opscope {
namespace {

/// Says whether the name is one such as `nccl:all_reduce`, which PyTorch puts around a collective whatever its backend.
bool isBackendAnnotation(std::string_view name)
{
    return name.starts_with("nccl:") || name.starts_with("rccl:") || name.starts_with("gloo:");
}

bool gathers(CollectiveKind kind)
{
    return kind == CollectiveKind::AllGather || kind == CollectiveKind::Gather;
}

class CallFinder {
public:
    CallFinder(const Profile& profile, const ParticipantLanes& lanes)
        : m_profile(profile), m_slices(profile.slices), m_rank(profile.ranks[lanes.rank])
    {
        participant.device = deviceNameWithin(profile, lanes.rank, lanes.device);
        for (const LaneId lane : lanes.isAccelerator ? lanes.lanes : std::vector<LaneId>()) {
            for (const SliceId slice : profile.lanes[lane].slices) {
                if (m_slices.work[slice] == WorkKind::Collective && m_slices.kind[slice] == SliceKind::Accelerator)
                    add(slice);
            }
        }
        for (const LaneId lane : lanes.hostLanes) {
            for (const SliceId slice : profile.lanes[lane].slices) {
                if (isHostCollective(profile, slice))
                    add(slice);
            }
        }
        std::ranges::stable_sort(participant.calls, {}, &CollectiveCall::startNanos);
    }

    ParticipantDigest participant;

private:
    /// Calls are sought this many levels above a launch.
    static constexpr int kMostLevels = 6;

    /// Holds what the calls around a collective say about it. A field is none if no such call was found.
    struct Description {
        CollectiveId stated;
        SliceId annotation;
        /// The call into NCCL or RCCL, such as `ncclAllReduce`, which system profilers record.
        SliceId libraryCall;
    };

    std::string_view nameOf(SliceId slice) const { return m_profile.strings[m_slices.name[slice]]; }

    Description describe(SliceId slice) const
    {
        Description found{m_profile.detailsOf(slice).collective};
        SliceId around = m_slices.kind[slice] == SliceKind::Cpu ? slice : m_slices.launcher[slice];
        for (int level = 0; around && level < kMostLevels; around = m_slices.parent[around], ++level) {
            if (!found.stated)
                found.stated = m_profile.detailsOf(around).collective;
            if (!found.annotation && isBackendAnnotation(nameOf(around)))
                found.annotation = around;
            else if (!found.libraryCall && nameOf(around).starts_with("nccl"))
                found.libraryCall = nameOf(around) == "ncclGroupEnd" ? callBefore(around) : around;
        }
        return found;
    }

    /// Returns the call before `groupEnd` on its thread, or none. The calls of a group launch nothing until it ends.
    SliceId callBefore(SliceId groupEnd) const
    {
        SliceId before(groupEnd.index - 1);
        if (!before || m_slices.lane[before] != m_slices.lane[groupEnd])
            return {};
        for (int level = 0; before && level < kMostLevels; before = m_slices.parent[before], ++level) {
            if (m_slices.parent[before] == m_slices.parent[groupEnd])
                return nameOf(before).starts_with("nccl") ? before : SliceId();
        }
        return {};
    }

    CollectiveKind kindNamed(StringId name)
    {
        return m_kinds.get(name, [&] {
            const std::string_view withoutArguments =
                text::before(text::before(m_profile.strings[name], "<"), "(ncclDev");
            return kindOfCollective(withoutArguments);
        });
    }

    /// Returns the kind of the collective. What the calls around it say comes before the kernel's name, which can
    /// mislead: an all-to-all runs as `SendRecv`.
    CollectiveKind kindOf(SliceId slice, const Description& description)
    {
        for (const StringId name : {description.stated ? m_profile.collectives[description.stated].name : StringId(),
                                    description.annotation ? m_slices.name[description.annotation] : StringId(),
                                    description.libraryCall ? m_slices.name[description.libraryCall] : StringId(),
                                    m_profile.kernelNameOf(slice), m_profile.ops[m_slices.op[slice]].type}) {
            if (const CollectiveKind kind = kindNamed(name); kind != CollectiveKind::Other)
                return kind;
        }
        return CollectiveKind::Other;
    }

    void setSize(CollectiveShape& shape, StringId typeName, double elements) const
    {
        constexpr double kMostBytes = 1e15;
        shape.elementType = text::lowered(text::afterLast(m_profile.strings[typeName], "::"));
        const std::optional<ElementType> type = elementTypeNamed(shape.elementType);
        if (type && elements > 0 && elements * type->bytes < kMostBytes)
            shape.bytes = std::llround(elements) * type->bytes;
    }

    /// Sets the collective's size from its annotation. An annotation records only the input, which for a gather is one
    /// rank's part of the whole. The root of a scatter has a tensor for each rank.
    void setSizeFromInput(CollectiveShape& shape, SignatureId signature) const
    {
        double elements = 0;
        StringId type;
        for (const Operand& operand : m_profile.signatures[signature].operands) {
            const bool takesSeveral = shape.kind == CollectiveKind::AllReduce || shape.kind == CollectiveKind::Scatter;
            if (!operand.shape || (operand.position != 0 && !takesSeveral))
                continue;
            elements += m_profile.elementCountOf(operand.shape);
            type = operand.type;
        }
        setSize(shape, type, gathers(shape.kind) ? elements * static_cast<double>(shape.groupSize) : elements);
    }

    CollectiveShape shapeOf(SliceId slice, const Description& description)
    {
        CollectiveShape shape{.kind = kindOf(slice, description), .groupSize = m_rank.worldSize};
        if (description.stated) {
            const Collective& stated = m_profile.collectives[description.stated];
            shape.group = m_profile.strings[stated.group];
            shape.members = m_profile.strings[stated.members];
            shape.groupSize = stated.groupSize > 0 ? stated.groupSize : m_rank.worldSize;
            const bool goesByOutput = gathers(shape.kind) || stated.inputElements == 0;
            setSize(shape, stated.elementType,
                    static_cast<double>(goesByOutput ? stated.outputElements : stated.inputElements));
        } else if (description.annotation) {
            if (const SignatureId signature = m_profile.detailsOf(description.annotation).signature)
                setSizeFromInput(shape, signature);
        }
        return shape;
    }

    void add(SliceId slice)
    {
        const Description description = describe(slice);
        const auto [entry, isNew] = m_positions.try_emplace(shapeOf(slice, description), participant.shapes.size());
        if (isNew)
            participant.shapes.push_back(entry->first);
        CollectiveCall call{.shape = entry->second,
                            .slice = slice,
                            .startNanos =
                                nanosOf(m_profile, m_profile.origin + m_slices.start[slice] - m_rank.clockOffset),
                            .nanos = nanosOf(m_profile, m_slices.duration[slice])};
        if (description.stated) {
            const Collective& stated = m_profile.collectives[description.stated];
            call.sequence = stated.sequence;
            call.destination = stated.destination;
            call.source = stated.source;
        }
        if (call.sequence < 0)
            call.sequence.reset();
        call.step = m_profile.steps.numberOf(m_slices.step[slice]);
        participant.calls.push_back(call);
    }

    const Profile& m_profile;
    const Slices& m_slices;
    const Rank& m_rank;
    std::map<CollectiveShape, std::uint32_t> m_positions;
    Memo<StringId, CollectiveKind> m_kinds;
};

bool hasKernels(const Slices& slices, const Lane& lane)
{
    const auto first = slices.kind.begin();
    return std::find(first + lane.slices.first, first + lane.slices.last, SliceKind::Accelerator) !=
           first + lane.slices.last;
}

} // namespace

std::vector<ParticipantLanes> participantsOf(const Profile& profile)
{
    Column<RankId, std::map<StringId, std::vector<LaneId>>> accelerators(profile.ranks.size());
    Column<RankId, std::vector<LaneId>> hostLanes(profile.ranks.size());
    for (const LaneId id : profile.lanes.ids()) {
        const Device& device = profile.devices[profile.lanes[id].device];
        if (device.role == DeviceRole::Host)
            hostLanes[device.rank].push_back(id);
        else if (device.accelerator && !device.redundant && device.role != DeviceRole::Scheduling)
            accelerators[device.rank][device.accelerator].push_back(id);
    }

    std::vector<ParticipantLanes> participants;
    for (const RankId rank : profile.ranks.ids()) {
        const std::vector<LaneId> threads = hostLanes[rank];
        std::erase_if(accelerators[rank], [&](const auto& entry) {
            return std::ranges::none_of(entry.second,
                                        [&](LaneId lane) { return hasKernels(profile.slices, profile.lanes[lane]); });
        });
        for (auto& [name, lanes] : accelerators[rank])
            participants.push_back({rank, name, true, std::move(lanes), std::exchange(hostLanes[rank], {})});
        if (accelerators[rank].empty() && !threads.empty())
            participants.push_back(
                {rank, profile.devices[profile.lanes[threads.front()].device].name, false, threads, threads});
    }
    return participants;
}

ParticipantDigest collectivesOf(const Profile& profile, const ParticipantLanes& participant)
{
    return CallFinder(profile, participant).participant;
}

std::string deviceNameWithin(const Profile& profile, RankId rank, StringId device)
{
    const std::string prefix = deviceNameOn(profile.rankName(rank), "");
    const std::string_view name = profile.strings[device];
    return std::string(name.starts_with(prefix) ? name.substr(prefix.size()) : name);
}

std::int64_t nanosOf(const Profile& profile, Wide ticks)
{
    return static_cast<std::int64_t>(
        std::clamp<Wide>(ticks * 1000 / profile.ticksPerMicro, -kFarthestNanos, kFarthestNanos));
}

} // namespace opscope
