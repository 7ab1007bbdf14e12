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

/// Returns the slices of allocations and releases, in order of time.
std::vector<SliceId> memoryEvents(const Events& events)
{
    const Slices& slices = events.slices;
    const StringId allocation = events.builder.intern(kAllocation);
    const StringId release = events.builder.intern(kRelease);
    std::vector<SliceId> found;
    for (const SliceId slice : events.sliceIds()) {
        if (slices.name[slice] == allocation || slices.name[slice] == release)
            found.push_back(slice);
    }
    std::stable_sort(found.begin(), found.end(),
                     [&](SliceId a, SliceId b) { return slices.start[a] < slices.start[b]; });
    return found;
}

/// Returns the ops from `firstOp` on by their full names. An op is left out if its full name is not a string of the
/// profile, since then no event can have named it.
absl::flat_hash_map<StringId, OpId> opsByFullName(const Profile& profile, OpId firstOp)
{
    absl::flat_hash_map<StringId, OpId> ops;
    for (OpId op = firstOp; op.index < profile.ops.size(); ++op.index) {
        if (const StringId name = profile.strings->find(profile.name(op)))
            ops.emplace(name, op);
    }
    return ops;
}

std::string poolName(const Events& events, SliceId slice)
{
    if (const auto index = events.number(slice, kIndexOnHost))
        return fmt::format("memory {}", *index);
    const std::string_view allocator = events.text(slice, kAllocatorName);
    return std::string(allocator.empty() ? "memory" : allocator);
}

} // namespace

void addXSpaceMemory(Events& events, OpId firstOp)
{
    ProfileBuilder& builder = events.builder;
    const Slices& slices = events.slices;
    const std::vector<SliceId> found = memoryEvents(events);
    if (found.empty())
        return;

    const absl::flat_hash_map<StringId, OpId> ops = opsByFullName(builder.profile(), firstOp);
    std::map<std::string, MemoryLedger> ledgers;
    for (const SliceId slice : found) {
        const DeviceId device = events.lane(slices.lane[slice]).device;
        const auto owner = ops.find(events.textId(slice, xspace::kTfOp));
        const OpId op = owner == ops.end() ? OpId() : owner->second;
        const bool isAllocation = events.name(slice) == kAllocation;
        const std::int64_t requested = events.size(slice, kRequestedBytes).value_or(0);
        const std::int64_t bytes = events.size(slice, kAllocationBytes).value_or(requested);

        const std::string pool = poolName(events, slice);
        MemoryLedger& ledger = ledgers.try_emplace(pool, builder, device, pool).first->second;
        ledger.record(slices.start[slice], isAllocation ? bytes : -bytes, events.number(slice, kAddress), op,
                      events.number(slice, kBytesAllocated));
        if (op && isAllocation) {
            builder.addOpRecord({.op = op,
                                 .step = slices.step[slice],
                                 .device = device,
                                 .time = slices.start[slice],
                                 .requestedBytes = requested});
        }
    }
}

} // namespace opscope
