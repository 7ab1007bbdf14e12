#include "readers/pytorch/kineto_memory.h"

#include "base/input_limits.h"
#include "readers/pytorch/kineto_names.h"
#include "readers/trace/memory_ledger.h"

#include <algorithm>

namespace opscope {
namespace {

/// The memory of one device.
struct Pool {
    DeviceId device;
    MemoryLedger allocated;
    CounterId reserved;
};

/// In order of time.
std::vector<const Mark*> memoryMarks(const Events& events)
{
    const StringId memory = events.builder.draft().strings.find("[memory]");
    std::vector<const Mark*> marks;
    for (const Mark& mark : events.marks) {
        if (memory && mark.name == memory && mark.kind == Mark::Kind::Instant)
            marks.push_back(&mark);
    }
    std::stable_sort(marks.begin(), marks.end(), [](const Mark* a, const Mark* b) { return a->time < b->time; });
    return marks;
}

} // namespace

void addKinetoMemory(Events& events, const Nesting& ops)
{
    constexpr std::int64_t kHost = -1;
    Profile& profile = events.builder.draft();
    const Runs& runs = events.runs;
    std::map<std::int64_t, Pool> pools;
    RunId lastCharged;
    for (const Mark* mark : memoryMarks(events)) {
        const auto number = [&](Key key) { return events.facts.number(mark->facts, key); };
        const std::int64_t index = number(Key::DeviceType) > 0 ? number(Key::DeviceIndex).value_or(0) : kHost;
        if (!pools.contains(index)) {
            const DeviceId device = index < 0 ? kinetoCpu(events) : kinetoGpu(events, index);
            pools.emplace(index, Pool{device, MemoryLedger(events.builder, device, "Total Allocated")});
        }
        Pool& pool = pools.at(index);
        const RunId run = ops.around(mark->lane, mark->time);
        const std::int64_t bytes = number(Key::Bytes).value_or(0);
        pool.allocated.record(mark->time, bytes, number(Key::Address), run ? runs.op[run] : OpId(),
                              number(Key::TotalAllocated));
        if (const std::int64_t reserved = number(Key::TotalReserved).value_or(0); reserved > 0) {
            if (!pool.reserved)
                pool.reserved = profile.counters.add({pool.device, events.builder.intern("Total Reserved"), true});
            profile.counters[pool.reserved].samples.push_back({mark->time, static_cast<double>(reserved)});
        }
        if (!run)
            continue;
        if (std::exchange(lastCharged, run) != run)
            profile.tallies.push_back(
                {runs.op[run], runs.step[run], events.lane(runs.lane[run]).device, runs.start[run]});
        limits::addBytes(profile.tallies.back().requestedBytes, std::max<std::int64_t>(bytes, 0));
        limits::addBytes(profile.tallies.back().residualBytes, bytes);
    }
}

} // namespace opscope
