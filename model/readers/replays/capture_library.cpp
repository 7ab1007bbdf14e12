#include "readers/replays/capture_library.h"

#include "base/memo.h"
#include "base/text.h"
#include "passes/work_names.h"
#include "steps/step_names.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

namespace opscope {
namespace {

bool isCopyCall(std::string_view name)
{
    return text::contains(name, "Memcpy") || text::contains(name, "Memset");
}

/// Returns the calls that begin or end a capture or may add a node to it, and that have launched no work.
std::vector<std::pair<SliceId, CallPurpose>> callsWithoutWork(const Profile& profile, IdRange<SliceId> range)
{
    const Slices& slices = profile.slices;
    PerSlice<std::uint8_t> hasWork(range);
    for (const SliceId slice : range) {
        // The runtime's call may be recorded around the driver's, and either may be the launcher.
        if (const SliceId launch = slices.launcher[slice]) {
            hasWork[launch] = 1;
            if (slices.parent[launch])
                hasWork[slices.parent[launch]] = 1;
        }
    }
    Memo<StringId, CallPurpose> purposes;
    const auto purposeOf = [&](SliceId call) {
        if (!call || !profile.hasRole(call, OpRole::RuntimeCall))
            return CallPurpose::Other;
        return purposes.get(slices.name[call], [&] {
            const std::string_view name = profile.strings[slices.name[call]];
            return isCopyCall(name) ? CallPurpose::StartKernel : purposeOfCall(name);
        });
    };
    std::vector<std::pair<SliceId, CallPurpose>> calls;
    for (const SliceId slice : range) {
        const CallPurpose purpose = purposeOf(slice);
        const bool matters = purpose == CallPurpose::StartKernel || purpose == CallPurpose::BeginCapture ||
                             purpose == CallPurpose::EndCapture;
        if (matters && hasWork[slice] == 0 && purposeOf(slices.parent[slice]) != purpose)
            calls.emplace_back(slice, purpose);
    }
    std::ranges::stable_sort(calls, {}, [&](const auto& call) { return slices.start[call.first]; });
    return calls;
}

/// Returns the annotation around a capture that states its batch, with that batch.
std::pair<SliceId, std::optional<CapturedBatch>> setAround(const Profile& profile, SliceId begin)
{
    for (SliceId around = begin; around; around = profile.slices.parent[around]) {
        const std::string_view name = profile.strings[profile.slices.name[around]];
        if (const std::optional<std::int64_t> size = batchSizeOfCapture(name))
            return {around, CapturedBatch{std::string(text::afterLast(name, "_")), *size}};
    }
    return {};
}

} // namespace

std::vector<CaptureCalls> findCaptures(const Profile& profile, IdRange<SliceId> slices)
{
    std::vector<CaptureCalls> captures;
    std::map<RankId, CaptureCalls> open;
    for (const auto& [call, purpose] : callsWithoutWork(profile, slices)) {
        CaptureCalls& capture = open[profile.rankOf(call)];
        if (purpose == CallPurpose::BeginCapture) {
            capture = {call};
        } else if (capture.begin && purpose == CallPurpose::StartKernel) {
            capture.launches.push_back(call);
        } else if (capture.begin) {
            capture.end = profile.slices.start[call];
            captures.push_back(std::exchange(capture, {}));
        }
    }
    return captures;
}

CapturedGraph CaptureLibrary::describe(const Profile& from, const CaptureCalls& calls)
{
    CapturedGraph graph{.rank = from.rankOf(calls.begin), .end = calls.end};
    absl::flat_hash_set<SliceId> runs;
    absl::flat_hash_map<std::uint32_t, std::uint32_t> callNumbers;
    for (const SliceId launch : calls.launches) {
        m_builder.progress().check();
        CapturedNode& node = graph.nodes.emplace_back(describeNode(from, launch, calls.begin, m_builder));
        node.isCopy = isCopyCall(from.strings[from.slices.name[launch]]);
        node.startsRun = runs.insert(opWithinCapture(from, launch, calls.begin)).second;
        // Numbering the calls within the graph makes two captures of the same code equal.
        CapturedCall call = tables().capturedCalls[node.call];
        call.number = callNumbers.try_emplace(call.number, callNumbers.size()).first->second;
        node.call = m_builder.capturedCall(call);
    }
    return graph;
}

void CaptureLibrary::learnLaunches(const Profile& from, IdRange<SliceId> slices)
{
    absl::flat_hash_set<std::pair<StringId, StringId>> launched;
    for (const SliceId work : slices) {
        const SliceId op = opWithinCapture(from, from.slices.launcher[work], {});
        if (op && from.hasRole(op, OpRole::Operator))
            launched.emplace(from.ops[from.slices.op[op]].type, from.slices.name[work]);
    }
    for (const auto& [type, kernel] : launched)
        m_launched.emplace(m_builder.intern(from.strings[type]), m_builder.intern(from.strings[kernel]));
}

void CaptureLibrary::add(const Profile& from, IdRange<SliceId> slices, const std::vector<CaptureCalls>& captures,
                         const std::optional<CapturedBatch>& batch)
{
    std::map<std::pair<RankId, SliceId>, std::vector<std::size_t>> sets;
    for (const CaptureCalls& calls : captures) {
        const auto [annotation, stated] = setAround(from, calls.begin);
        sets[{from.rankOf(calls.begin), annotation}].push_back(m_graphs.size());
        m_graphs.push_back(describe(from, calls));
        // A list of the server's captures spells all of its modes in one way, so it comes first.
        const bool isListed = batch && (!stated || stated->tokens == batch->tokens);
        const std::optional<CapturedBatch> known = isListed ? batch : stated;
        m_graphs.back().batch = known;
        if (known)
            addBatch(*known);
    }
    for (const auto& [key, set] : sets) {
        for (std::size_t position = 0; position < set.size(); ++position) {
            m_graphs[set[position]].position = position;
            m_graphs[set[position]].setSize = set.size();
        }
    }
    if (!sets.empty())
        learnLaunches(from, slices);
}

bool CaptureLibrary::wasSeenToLaunch(std::string_view opType, std::string_view kernelName) const
{
    return m_launched.contains({tables().strings->find(opType), tables().strings->find(kernelName)});
}

} // namespace opscope
