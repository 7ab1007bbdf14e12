#include "passes/work_kinds.h"

#include "base/memo.h"
#include "base/parallel.h"
#include "passes/short_names.h"
#include "passes/work_names.h"

#include <absl/container/flat_hash_set.h>

namespace opscope {
namespace {

/// Tells each slice's kind of work. It applies the rules to each distinct name only once.
class Classifier {
public:
    explicit Classifier(const Profile& profile) : m_profile(profile), m_slices(profile.slices) {}

    WorkKind kindOf(SliceId slice)
    {
        if (m_slices.kind[slice] == SliceKind::Cpu)
            return ofHostSlice(slice);
        if (m_slices.kind[slice] == SliceKind::Accelerator)
            return ofDeviceSlice(slice);
        const StringId name = m_slices.name[slice];
        if (const auto kind = m_unsummedKinds.get(name, [&] { return kindOfUnsummedSlice(m_profile.strings[name]); }))
            return *kind;
        if (m_slices.kind[slice] == SliceKind::PythonFrame)
            return WorkKind::Python;
        const Device& device = m_profile.deviceOf(slice);
        if (!device.accelerator)
            return WorkKind::Overhead;
        // TensorFlow 1 records copies on lanes that add to no sum.
        return m_profile.strings[device.name].ends_with("memcpy") ? WorkKind::Copy : ofDeviceSlice(slice);
    }

    /// The kernels that were launched by an op that communicates, but that nothing else shows to be collectives.
    std::vector<SliceId> mayCommunicate;

private:
    WorkKind ofHostSlice(SliceId slice)
    {
        const Op& op = m_profile.ops[m_slices.op[slice]];
        if (op.role == OpRole::RuntimeCall)
            return byName(m_callKinds, kindOfRuntimeCall, op.type);
        const WorkKind kind = byName(m_hostKinds, kindOfHostOp, op.type);
        return op.role == OpRole::Annotation && kind == WorkKind::Compute ? WorkKind::Overhead : kind;
    }

    WorkKind ofDeviceSlice(SliceId slice)
    {
        const SliceDetails details = m_profile.detailsOf(slice);
        if (details.statedWork)
            return *details.statedWork;
        if (details.collective)
            return WorkKind::Collective;
        if (details.copy)
            return WorkKind::Copy;
        const StringId name = details.kernelName ? details.kernelName : m_slices.name[slice];
        const WorkKind kind = byName(m_kernelKinds, kindOfKernel, name);
        if (kind != WorkKind::Compute || !m_slices.op[slice])
            return kind;
        const WorkKind underOp = byName(m_kindsUnderOps, kindOfWorkUnderOp, m_profile.ops[m_slices.op[slice]].type);
        if (underOp == WorkKind::Collective) {
            mayCommunicate.push_back(slice);
            return WorkKind::Compute;
        }
        return underOp;
    }

    WorkKind byName(Memo<StringId, WorkKind>& known, WorkKind (*rule)(std::string_view), StringId name) const
    {
        if (!name)
            return WorkKind::Compute;
        return known.get(name, [&] { return rule(m_profile.strings[name]); });
    }

    const Profile& m_profile;
    const Slices& m_slices;
    Memo<StringId, WorkKind> m_hostKinds;
    Memo<StringId, WorkKind> m_callKinds;
    Memo<StringId, WorkKind> m_kernelKinds;
    Memo<StringId, WorkKind> m_kindsUnderOps;
    Memo<StringId, std::optional<WorkKind>> m_unsummedKinds;
};

/// Identifies one execution of an op that communicates. Where a kernel's launch was not recorded, the executions of its
/// op on its device cannot be told apart.
using Execution = std::tuple<SliceId, OpId, DeviceId>;

Execution executionOf(const Profile& profile, SliceId kernel)
{
    const Slices& slices = profile.slices;
    SliceId outermost;
    for (SliceId around = slices.launcher[kernel]; around; around = slices.parent[around]) {
        if (slices.work[around] == WorkKind::Collective)
            outermost = around;
    }
    return {outermost, outermost ? OpId() : slices.op[kernel], profile.lanes[slices.lane[kernel]].device};
}

bool onlyPacksOrScales(std::string_view kernelName)
{
    const std::string_view kernelClass = classOfKernel(shortKernelName(kernelName), kernelName, "");
    return kernelClass == "copy" || kernelClass == "elementwise";
}

/// Decides which of the `candidates` are collectives. An op that communicates may also launch kernels that only pack or
/// scale its data. A kernel is one of those if its name says so, or if a known collective was launched along with it.
void findUnnamedCollectives(Profile& profile, const std::vector<SliceId>& candidates)
{
    if (candidates.empty())
        return;
    Slices& slices = profile.slices;
    absl::flat_hash_set<Execution> withKnownKernel;
    for (const SliceId slice : slices.ids()) {
        if (slices.kind[slice] == SliceKind::Accelerator && slices.work[slice] == WorkKind::Collective)
            withKnownKernel.insert(executionOf(profile, slice));
    }
    Memo<StringId, bool> packs;
    for (const SliceId slice : candidates) {
        const StringId name = profile.kernelNameOf(slice);
        const bool isPacking = name && packs.get(name, [&] { return onlyPacksOrScales(profile.strings[name]); });
        if (!isPacking && !withKnownKernel.contains(executionOf(profile, slice)))
            slices.work.edit()[slice] = WorkKind::Collective;
    }
}

/// Says whether `call` waits for `copy`. A call such as `cudaMemcpyAsync` waits when the host's memory is pageable. Not
/// every producer says that it is, but then the call outlasts its copy, and takes much longer than queueing one does.
bool holdsUpItsCall(const Profile& profile, SliceId copy, SliceId call)
{
    constexpr double kLongestQueueingMicros = 50;
    constexpr double kClockSlackMicros = 5;
    const Slices& slices = profile.slices;
    const CopyId details = profile.detailsOf(copy).copy;
    if (details && profile.copies[details].isPageable)
        return slices.start[copy] <= slices.end(call);
    return profile.micros(slices.end(copy) - slices.end(call)) <= kClockSlackMicros &&
           profile.micros(slices.duration[call]) > kLongestQueueingMicros;
}

void findBlockingCopies(Profile& profile)
{
    Slices& slices = profile.slices;
    for (const SliceId slice : slices.ids()) {
        const SliceId call = slices.work[slice] == WorkKind::Copy ? slices.launcher[slice] : SliceId();
        if (call && profile.hasRole(call, OpRole::RuntimeCall) && holdsUpItsCall(profile, slice, call))
            slices.work.edit()[call] = WorkKind::Wait;
    }
}

/// Finds the ranks that ran under `CUDA_LAUNCH_BLOCKING`, and makes their launches waits. No trace states the setting.
/// A short kernel may end before its launch has returned by chance, but nearly all kernel time does not.
void findBlockingLaunches(Profile& profile)
{
    constexpr double kLeastShare = 0.9;
    constexpr double kLongKernelMicros = 20;
    constexpr int kFewestLongKernels = 3;
    struct Launches {
        double kernelMicros = 0;
        double heldMicros = 0;
        int longHeldCount = 0;
        std::vector<SliceId> holdingCalls;
    };
    Slices& slices = profile.slices;
    Column<RankId, Launches> ofRank(profile.ranks.size());
    for (const Lane& lane : profile.lanes) {
        if (profile.devices[lane.device].role != DeviceRole::Execution)
            continue;
        Launches& launches = ofRank[profile.devices[lane.device].rank];
        for (const SliceId kernel : lane.slices) {
            const SliceId call = slices.work[kernel] == WorkKind::Copy ? SliceId() : slices.launcher[kernel];
            if (!call || !profile.hasRole(call, OpRole::RuntimeCall))
                continue;
            const double micros = profile.micros(slices.duration[kernel]);
            launches.kernelMicros += micros;
            if (slices.start[kernel] >= slices.start[call] && slices.end(kernel) <= slices.end(call)) {
                launches.heldMicros += micros;
                launches.longHeldCount += micros >= kLongKernelMicros ? 1 : 0;
                launches.holdingCalls.push_back(call);
            }
        }
    }
    for (const Launches& launches : ofRank) {
        if (launches.longHeldCount < kFewestLongKernels || launches.heldMicros < kLeastShare * launches.kernelMicros)
            continue;
        for (const SliceId call : launches.holdingCalls)
            slices.work.edit()[call] = WorkKind::Wait;
        profile.notes.add("launches return only when their kernels have ended, as under CUDA_LAUNCH_BLOCKING=1, so "
                          "the host and the GPU never work at the same time");
    }
}

} // namespace

void classifyWork(Profile& profile)
{
    Column<SliceId, WorkKind>& kinds = profile.slices.work.edit();
    kinds.resize(profile.slices.size());
    const Chunks chunks(kinds.ids());
    std::vector<Classifier> classifiers(workerCountFor(chunks.size()), Classifier(profile));
    forEachOnAllCores(chunks.size(), [&](std::size_t position, std::size_t worker) {
        for (const SliceId slice : chunks[position])
            kinds[slice] = classifiers[worker].kindOf(slice);
    });
    std::vector<SliceId> mayCommunicate;
    for (const Classifier& classifier : classifiers)
        mayCommunicate.insert(mayCommunicate.end(), classifier.mayCommunicate.begin(), classifier.mayCommunicate.end());
    std::ranges::sort(mayCommunicate, std::less());
    findUnnamedCollectives(profile, mayCommunicate);
    findBlockingCopies(profile);
    findBlockingLaunches(profile);
    profile.slices.findPresentKinds();
}

bool isHostCollective(const Profile& profile, SliceId slice)
{
    const Slices& slices = profile.slices;
    return slices.work[slice] == WorkKind::Collective && slices.kind[slice] == SliceKind::Cpu &&
           profile.strings[slices.name[slice]].starts_with("gloo:");
}

} // namespace opscope
