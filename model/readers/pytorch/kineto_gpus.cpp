#include "readers/pytorch/kineto_gpus.h"

#include "readers/pytorch/kineto_keys.h"

#include <set>

namespace opscope {
namespace {

/// A copy between two GPUs states this argument in place of `device`.
const NumberKey kCopyingDevice{"inDevice"};

} // namespace

KinetoGpus::KinetoGpus(Events& events, KinetoNames& names, const TraceHeader& header)
    : m_events(events), m_header(header)
{
    numberStreams(names);
    if (m_isRocm)
        pairRocmNumbers();
}

RankId KinetoGpus::rankOf(LaneId lane) const
{
    return m_events.process(lane).rank ? m_events.process(lane).rank : m_events.rank;
}

void KinetoGpus::numberStreams(KinetoNames& names)
{
    std::vector<LaneId> unnumbered;
    std::map<std::uint32_t, std::int64_t> numberOfProcess;
    for (const LaneId lane : m_events.lanes()) {
        bool isStream = false;
        std::optional<std::int64_t> number;
        for (const SliceId slice : m_events.lane(lane).slices) {
            const KinetoNames::Role role = names.role(slice);
            if (role == KinetoNames::Role::RuntimeCall) {
                m_isRocm = m_isRocm || m_events.name(slice).starts_with("hip");
                break;
            }
            if (role != KinetoNames::Role::DeviceEvent)
                continue;
            isStream = true;
            number = m_events.number(slice, kineto::kDevice);
            if (!number)
                number = m_events.number(slice, kCopyingDevice);
            if (number)
                break;
        }
        if (number)
            m_numberOfStream[lane] = numberOfProcess[m_events.thread(lane).process] = *number;
        else if (isStream)
            unnumbered.push_back(lane);
    }

    // Each accelerator is a process. Those that state no number anywhere are numbered in order within their rank.
    std::map<RankId, std::int64_t> countOfRank;
    for (const LaneId lane : unnumbered) {
        const auto [entry, isNew] = numberOfProcess.try_emplace(m_events.thread(lane).process);
        if (isNew)
            entry->second = countOfRank[rankOf(lane)]++;
        m_numberOfStream[lane] = entry->second;
    }
}

void KinetoGpus::pairRocmNumbers()
{
    struct Numberings {
        std::set<std::int64_t> ofKernels;
        std::set<std::int64_t> ofMemory;
    };
    std::map<RankId, Numberings> numberings;
    for (const auto& [lane, number] : m_numberOfStream)
        numberings[rankOf(lane)].ofKernels.insert(number);
    for (const Mark& mark : m_events.marks) {
        const std::int64_t index = m_events.facts.number(mark.facts, kineto::kMemoryDeviceIndex).value_or(-1);
        if (index >= 0 && m_events.facts.number(mark.facts, kineto::kMemoryDeviceType).value_or(0) > 0)
            numberings[rankOf(mark.lane)].ofMemory.insert(index);
    }

    // The offset between the two numberings is not recorded, but both count the GPUs in the same order.
    for (const auto& [rank, numbering] : numberings) {
        if (numbering.ofKernels.size() != numbering.ofMemory.size())
            continue;
        auto number = numbering.ofKernels.begin();
        for (const std::int64_t index : numbering.ofMemory)
            m_numberOfIndex[{rank, index}] = *number++;
    }
}

std::optional<TraceHeader::StatedGpu> KinetoGpus::propertiesOf(RankId rank, std::int64_t number) const
{
    std::int64_t index = number;
    for (const auto& [rankAndIndex, pairedNumber] : m_numberOfIndex) {
        if (rankAndIndex.first == rank && pairedNumber == number)
            index = rankAndIndex.second;
    }
    if (const auto stated = m_header.gpus.find(index); stated != m_header.gpus.end())
        return stated->second;
    if (!m_isRocm || m_header.gpus.empty())
        return std::nullopt;

    // Which GPU it is does not matter if they are all alike.
    const TraceHeader::StatedGpu& first = m_header.gpus.begin()->second;
    const auto isLikeFirst = [&](const auto& entry) { return entry.second.model == first.model; };
    return std::ranges::all_of(m_header.gpus, isLikeFirst) ? std::optional(first) : std::nullopt;
}

DeviceId KinetoGpus::ofStream(LaneId lane)
{
    return gpuNumbered(lane, m_numberOfStream[lane]);
}

DeviceId KinetoGpus::gpuNumbered(LaneId lane, std::int64_t number)
{
    const DeviceId device = kinetoGpu(m_events, lane, number);
    if (const std::optional<TraceHeader::StatedGpu> stated = propertiesOf(rankOf(lane), number)) {
        Gpu gpu = stated->properties;
        gpu.model = m_events.builder.intern(stated->model);
        m_events.builder.setGpu(device, m_events.builder.gpu(gpu));
    }
    return device;
}

DeviceId KinetoGpus::ofMemory(LaneId lane, std::int64_t index)
{
    const auto paired = m_numberOfIndex.find({rankOf(lane), index});
    return gpuNumbered(lane, paired == m_numberOfIndex.end() ? index : paired->second);
}

} // namespace opscope
