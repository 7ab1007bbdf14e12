#include "readers/xspace/xspace_memory.h"

#include "readers/trace/memory_ledger.h"
#include "readers/xspace/xspace_keys.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

const NumberKey kAddress{"addr"};
const NumberKey kIndexOnHost{"index_on_host"};
const NumberKey kRequestedBytes{"requested_bytes"};
const NumberKey kAllocationBytes{"allocation_bytes"};
const NumberKey kBytesAllocated{"bytes_allocated"};
const TextKey kAllocatorName{"allocator_name"};

constexpr std::string_view kAllocation = "MemoryAllocation";
constexpr std::string_view kRelease = "MemoryDeallocation";

/// In order of time.
std::vector<RunId> memoryEvents(const Events& events)
{
    const Runs& runs = events.runs;
    const StringId allocation = events.builder.intern(kAllocation);
    const StringId release = events.builder.intern(kRelease);
    std::vector<RunId> found;
    for (const RunId run : events.slices()) {
        if (runs.name[run] == allocation || runs.name[run] == release)
            found.push_back(run);
    }
    std::stable_sort(found.begin(), found.end(), [&](RunId a, RunId b) { return runs.start[a] < runs.start[b]; });
    return found;
}

/// Only ops whose full name is a string of the profile can have been named by an event.
absl::flat_hash_map<StringId, OpId> opsByFullName(const Profile& profile, OpId firstOp)
{
    absl::flat_hash_map<StringId, OpId> ops;
    for (OpId op = firstOp; op.index < profile.ops.size(); ++op.index) {
        if (const StringId name = profile.strings->find(profile.name(op)))
            ops.emplace(name, op);
    }
    return ops;
}

std::string poolName(const Events& events, RunId run)
{
    if (const auto index = events.number(run, kIndexOnHost))
        return fmt::format("memory {}", *index);
    const std::string_view allocator = events.text(run, kAllocatorName);
    return std::string(allocator.empty() ? "memory" : allocator);
}

} // namespace

void addXSpaceMemory(Events& events, OpId firstOp)
{
    ProfileBuilder& builder = events.builder;
    const Runs& runs = events.runs;
    const std::vector<RunId> found = memoryEvents(events);
    if (found.empty())
        return;

    const absl::flat_hash_map<StringId, OpId> ops = opsByFullName(builder.profile(), firstOp);
    std::map<std::string, MemoryLedger> ledgers;
    for (const RunId run : found) {
        const DeviceId device = events.lane(runs.lane[run]).device;
        const auto owner = ops.find(events.textId(run, xspace::kTfOp));
        const OpId op = owner == ops.end() ? OpId() : owner->second;
        const bool isAllocation = events.name(run) == kAllocation;
        const std::int64_t requested = events.size(run, kRequestedBytes).value_or(0);
        const std::int64_t bytes = events.size(run, kAllocationBytes).value_or(requested);

        const std::string pool = poolName(events, run);
        MemoryLedger& ledger = ledgers.try_emplace(pool, builder, device, pool).first->second;
        ledger.record(runs.start[run], isAllocation ? bytes : -bytes, events.number(run, kAddress), op,
                      events.number(run, kBytesAllocated));
        if (op && isAllocation) {
            builder.addOpRecord({.op = op,
                                 .step = runs.step[run],
                                 .device = device,
                                 .time = runs.start[run],
                                 .requestedBytes = requested});
        }
    }
}

} // namespace opscope
