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

private:
    WorkKind ofHostRun(RunId run)
    {
        const StringId type = m_profile.ops[m_runs.op[run]].type;
        return m_hostKinds.get(type, [&] { return kindOfHostOp(m_profile.strings[type]); });
    }

    WorkKind ofDeviceName(StringId name)
    {
        if (!name)
            return WorkKind::Compute;
        return m_deviceKinds.get(name, [&] { return kindOfDeviceWork(m_profile.strings[name]); });
    }

    WorkKind ofDeviceRun(RunId run)
    {
        const RunDetails details = m_profile.detailsOf(run);
        if (details.collective)
            return WorkKind::Collective;
        if (details.copy)
            return WorkKind::Copy;
        const WorkKind byName = ofDeviceName(m_runs.name[run]);
        if (byName != WorkKind::Compute || !m_runs.op[run])
            return byName;
        return ofDeviceName(m_profile.ops[m_runs.op[run]].type);
    }

    const Profile& m_profile;
    const Runs& m_runs;
    Memo<StringId, WorkKind> m_hostKinds;
    Memo<StringId, WorkKind> m_deviceKinds;
};

} // namespace

void classifyWork(Profile& profile)
{
    profile.runs.work.resize(profile.runs.size());
    Classifier classifier(profile);
    for (const Lane& lane : profile.lanes) {
        const Device& device = profile.devices[lane.device];
        for (const RunId run : lane.runs)
            profile.runs.work[run] = classifier.kindOf(run, device);
    }
}

} // namespace opscope
