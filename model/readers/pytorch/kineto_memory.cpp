#include "readers/pytorch/kineto_memory.h"

#include "base/parallel.h"
#include "passes/nesting.h"
#include "readers/pytorch/kineto_keys.h"
#include "readers/pytorch/kineto_names.h"
#include "readers/trace/memory_ledger.h"

#include <algorithm>

namespace opscope {
namespace {

const NumberKey kBytes{"Bytes"};
const NumberKey kAddress{"Addr"};
const NumberKey kTotalAllocated{"Total Allocated"};
const NumberKey kTotalReserved{"Total Reserved"};

constexpr std::string_view kFailureName = "[OutOfMemory]";

class MemoryReader {
public:
    MemoryReader(Events& events, KinetoGpus& gpus) : m_events(events), m_builder(events.builder), m_gpus(gpus) {}

    void read(const Mark& mark, SliceId slice)
    {
        const OpId op = slice ? m_events.slices.op[slice] : OpId();
        const std::int64_t bytes = number(mark, kBytes).value_or(0);
        Pool& pool = poolOf(mark);
        const std::optional<std::int64_t> total = number(mark, kTotalAllocated);
        const std::optional<std::int64_t> reserved = number(mark, kTotalReserved);
        const bool failed = m_builder[mark.name] == kFailureName;
        pool.allocated.record(mark.time, failed ? 0 : bytes, failed ? std::nullopt : number(mark, kAddress), op, total);
        if (reserved > 0)
            pool.allocated.recordReserved(mark.time, *reserved);
        if (failed) {
            const bool knowsFree = total >= 0 && reserved >= total;
            return pool.allocated.recordFailure(
                {.requestedBytes = bytes,
                 .reservedFreeBytes = knowsFree ? std::optional(*reserved - *total) : std::nullopt,
                 .op = op});
        }
        if (slice)
            charge(slice, bytes);
    }

    /// Adds the record of the slice that was charged last.
    void flush()
    {
        if (m_chargedSlice)
            m_builder.addOpRecord(m_record);
    }

private:
    /// Tracks the memory of one device.
    struct Pool {
        MemoryLedger allocated;
    };

    std::optional<std::int64_t> number(const Mark& mark, const NumberKey& key) const
    {
        return m_events.facts.number(mark.facts, key);
    }

    Pool& poolOf(const Mark& mark)
    {
        constexpr std::int64_t kHost = -1;
        const bool isOnGpu = number(mark, kineto::kMemoryDeviceType).value_or(0) > 0;
        const std::int64_t index = isOnGpu ? number(mark, kineto::kMemoryDeviceIndex).value_or(0) : kHost;
        const std::pair key(m_events.process(mark.lane).rank, index);
        if (const auto found = m_pools.find(key); found != m_pools.end())
            return found->second;
        const DeviceId device = index < 0 ? kinetoCpu(m_events, mark.lane) : m_gpus.ofMemory(mark.lane, index);
        return m_pools.emplace(key, Pool{MemoryLedger(m_builder, device, "Total Allocated")}).first->second;
    }

    /// Charges an allocation or a release to a slice. Instants that follow each other in one slice share a record.
    void charge(SliceId slice, std::int64_t bytes)
    {
        const Slices& slices = m_events.slices;
        if (slice != m_chargedSlice) {
            flush();
            m_chargedSlice = slice;
            m_record = {.op = slices.op[slice],
                        .step = slices.step[slice],
                        .device = m_events.lane(slices.lane[slice]).device,
                        .time = slices.start[slice]};
        }
        limits::addBytes(m_record.requestedBytes, std::max<std::int64_t>(bytes, 0));
        limits::addBytes(m_record.residualBytes, bytes);
        m_record.peakBytes = std::max(m_record.peakBytes, m_record.residualBytes);
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    KinetoGpus& m_gpus;
    std::map<std::pair<RankId, std::int64_t>, Pool> m_pools;
    SliceId m_chargedSlice;
    OpRecord m_record;
};

} // namespace

KinetoMemory::KinetoMemory(Events& events)
    : m_events(events), m_memoryName(events.builder.profile().strings->find("[memory]")),
      m_failureName(events.builder.profile().strings->find(kFailureName))
{
}

void KinetoMemory::placeInstants(const SliceRelations& relations)
{
    for (const Mark& mark : m_events.marks) {
        if (mark.name && (mark.name == m_memoryName || mark.name == m_failureName) && mark.kind == Mark::Kind::Instant)
            m_instants.push_back(&mark);
    }
    if (!std::ranges::is_sorted(m_instants, {}, &Mark::time))
        std::ranges::stable_sort(m_instants, {}, &Mark::time);
    m_slicesAround.resize(m_instants.size());
    forEachRowOnAllCores(m_instants.ids(), [&](InstantId id) {
        m_slicesAround[id] = opAt(m_events.builder.profile(), relations, m_instants[id]->lane, m_instants[id]->time);
    });
}

void KinetoMemory::addCounters(KinetoGpus& gpus) const
{
    MemoryReader reader(m_events, gpus);
    for (const InstantId id : m_instants.ids())
        reader.read(*m_instants[id], m_slicesAround[id]);
    reader.flush();
}

} // namespace opscope
