#include "passes/work_kinds.h"

#include "base/memo.h"
#include "passes/work_names.h"

namespace opscope {
namespace {

/// Looks at each distinct name once.
class Classifier {
public:
    explicit Classifier(const Profile& profile) : m_profile(profile), m_runs(profile.runs) {}

    WorkKind kindOf(RunId run, const Device& device)
    {
        if (m_runs.kind[run] == RunKind::PythonFrame)
            return WorkKind::Python;
        if (m_runs.kind[run] == RunKind::Cpu)
            return ofHostRun(run);
        if (m_runs.kind[run] == RunKind::Accelerator)
            return ofDeviceRun(run);
        if (!device.accelerator)
            return WorkKind::Overhead;
        // TensorFlow 1 records copies on lanes that add to no sum.
        return m_profile.strings[device.name].ends_with("memcpy") ? WorkKind::Copy : ofDeviceRun(run);
    }

    /// These kernels were launched by an op that communicates, and nothing else says that they do.
    std::vector<RunId> mayCommunicate;

private:
    WorkKind ofHostRun(RunId run)
    {
        const Op& op = m_profile.ops[m_runs.op[run]];
        if (op.role == OpRole::RuntimeCall)
            return byName(m_callKinds, kindOfRuntimeCall, op.type);
        const WorkKind kind = byName(m_hostKinds, kindOfHostOp, op.type);
        return op.role == OpRole::Annotation && kind == WorkKind::Compute ? WorkKind::Overhead : kind;
    }

    WorkKind ofDeviceRun(RunId run)
    {
        const RunDetails details = m_profile.detailsOf(run);
        if (details.statedWork)
            return *details.statedWork;
        if (details.collective)
            return WorkKind::Collective;
        if (details.copy)
            return WorkKind::Copy;
        const StringId name = details.kernelName ? details.kernelName : m_runs.name[run];
        const WorkKind kind = byName(m_kernelKinds, kindOfKernel, name);
        if (kind != WorkKind::Compute || !m_runs.op[run])
            return kind;
        const WorkKind underOp = byName(m_kindsUnderOps, kindOfWorkUnderOp, m_profile.ops[m_runs.op[run]].type);
        if (underOp == WorkKind::Collective) {
            mayCommunicate.push_back(run);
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
    const Runs& m_runs;
    Memo<StringId, WorkKind> m_hostKinds;
    Memo<StringId, WorkKind> m_callKinds;
    Memo<StringId, WorkKind> m_kernelKinds;
    Memo<StringId, WorkKind> m_kindsUnderOps;
};

/// An op that communicates may also launch kernels that only pack or scale its data. So its type makes a kernel a
/// collective only if no op of that type has a kernel which is known to be one.
void findUnnamedCollectives(Profile& profile, const std::vector<RunId>& candidates)
{
    if (candidates.empty())
        return;
    Runs& runs = profile.runs;
    Column<StringId, bool> hasKnownKernel(profile.strings.size());
    for (const RunId run : runs.ids()) {
        if (runs.kind[run] == RunKind::Accelerator && runs.work[run] == WorkKind::Collective)
            hasKnownKernel[profile.ops[runs.op[run]].type] = true;
    }
    for (const RunId run : candidates) {
        if (!hasKnownKernel[profile.ops[runs.op[run]].type])
            runs.work.edit()[run] = WorkKind::Collective;
    }
}

/// A call such as `cudaMemcpyAsync` waits when the host's memory is pageable. Not every producer says that it is, but
/// then the call outlasts its copy, and takes much longer than queueing one does.
bool holdsUpItsCall(const Profile& profile, RunId copy, RunId call)
{
    constexpr double kLongestQueueingMicros = 50;
    constexpr double kClockSlackMicros = 5;
    const Runs& runs = profile.runs;
    const CopyId details = profile.detailsOf(copy).copy;
    if (details && profile.copies[details].isPageable)
        return runs.start[copy] <= runs.end(call);
    return profile.micros(runs.end(copy) - runs.end(call)) <= kClockSlackMicros &&
           profile.micros(runs.duration[call]) > kLongestQueueingMicros;
}

void findBlockingCopies(Profile& profile)
{
    Runs& runs = profile.runs;
    for (const RunId run : runs.ids()) {
        const RunId call = runs.work[run] == WorkKind::Copy ? runs.launcher[run] : RunId();
        if (call && profile.hasRole(call, OpRole::RuntimeCall) && holdsUpItsCall(profile, run, call))
            runs.work.edit()[call] = WorkKind::Wait;
    }
}

} // namespace

void classifyWork(Profile& profile)
{
    profile.runs.work.edit().resize(profile.runs.size());
    Classifier classifier(profile);
    for (const Lane& lane : profile.lanes) {
        const Device& device = profile.devices[lane.device];
        for (const RunId run : lane.runs)
            profile.runs.work.edit()[run] = classifier.kindOf(run, device);
    }
    findUnnamedCollectives(profile, classifier.mayCommunicate);
    findBlockingCopies(profile);
    profile.runs.findPresentKinds();
}

bool isHostCollective(const Profile& profile, RunId run)
{
    const Runs& runs = profile.runs;
    return runs.work[run] == WorkKind::Collective && runs.kind[run] == RunKind::Cpu &&
           profile.strings[runs.name[run]].starts_with("gloo:");
}

} // namespace opscope
