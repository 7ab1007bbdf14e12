#include "readers/xspace/xspace_memory.h"

#include "readers/trace/memory_ledger.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {

void addXSpaceMemory(Events& events, OpId firstOp)
{
    ProfileBuilder& builder = events.builder;
    Profile& profile = builder.draft();
    const Runs& runs = events.runs;
    const StringId taking = builder.intern("MemoryAllocation");
    const StringId releasing = builder.intern("MemoryDeallocation");
    std::vector<RunId> found;
    for (const RunId run : events.slices()) {
        if (runs.name[run] == taking || runs.name[run] == releasing)
            found.push_back(run);
    }
    std::stable_sort(found.begin(), found.end(), [&](RunId a, RunId b) { return runs.start[a] < runs.start[b]; });
    absl::flat_hash_map<StringId, OpId> opsByName;
    for (OpId op = firstOp; !found.empty() && op.index < profile.ops.size(); ++op.index)
        opsByName.emplace(profile.strings.find(profile.name(op)), op);
    opsByName.erase(StringId());
    std::map<std::string, MemoryLedger> ledgers;
    for (const RunId run : found) {
        const auto index = events.number(run, Key::IndexOnHost);
        const std::string name =
            index ? fmt::format("memory {}", *index) : std::string(events.text(run, Key::AllocatorName));
        const DeviceId device = events.lane(runs.lane[run]).device;
        const auto owner = opsByName.find(events.textId(run, Key::TfOp));
        const OpId op = owner == opsByName.end() ? OpId() : owner->second;
        const std::int64_t requested = events.size(run, Key::RequestedBytes).value_or(0);
        const std::int64_t bytes = events.size(run, Key::AllocationBytes).value_or(requested);
        ledgers.try_emplace(name, builder, device, name.empty() ? "memory" : name)
            .first->second.record(runs.start[run], runs.name[run] == taking ? bytes : -bytes,
                                  events.number(run, Key::Address), op, events.number(run, Key::BytesAllocated));
        if (op && runs.name[run] == taking)
            profile.tallies.push_back({op, runs.step[run], device, runs.start[run], 0, requested});
    }
}

} // namespace opscope
