#include "analysis/work_kinds.h"

#include <re2/re2.h>

namespace opscope {
namespace {

WorkKind classify(std::string_view name, bool onHost)
{
    static const RE2 kCommunication(
        R"((?i)^(void )?[nr]ccl|^gloo:|^c10d::|^horovod|^collective|^(all|reduce)[-_]?(reduce|gather|scatter|to[-_]?all)|^psum$)");
    static const RE2 kCopy(R"((?i)^mem(cpy|set)|:memcpy|^copy-(start|done)|^Copy(Host|Device)To)");
    static const RE2 kBlocking(R"(^(cuda|hip|cu)\w*(Synchronize|Memcpy\w*)$|^aten::(item|_local_scalar_dense)$)");
    static const RE2 kInput(R"(DataLoader|^IteratorGetNext|^QueueDequeue|^MultiDeviceIteratorGetNext|^InfeedDequeue)");
    static const RE2 kOverhead(
        R"(^(cuda|hip|cu)[A-Z]|^ProfilerStep|^Dataset$| \(eager\)$|^_(Host)?(Send|Recv)$|^Xla(Run|Launch)|#)");
    if (RE2::PartialMatch(name, kCommunication))
        return WorkKind::Communication;
    if (!onHost)
        return RE2::PartialMatch(name, kCopy) ? WorkKind::Copy : WorkKind::Compute;
    if (RE2::PartialMatch(name, kBlocking))
        return WorkKind::Blocking;
    if (RE2::PartialMatch(name, kInput))
        return WorkKind::Input;
    return RE2::PartialMatch(name, kOverhead) ? WorkKind::Overhead : WorkKind::Compute;
}

} // namespace

WorkKind WorkKinds::ofName(StringId name, bool onHost)
{
    if (!name)
        return WorkKind::Compute;
    return m_known[onHost ? 1 : 0].get(name, [&] { return classify(m_profile.strings[name], onHost); });
}

WorkKind WorkKinds::ofRun(RunId run)
{
    const Runs& runs = m_profile.runs;
    if (runs.kind[run] == RunKind::Cpu)
        return ofHostOp(runs.op[run]);
    if (runs.kind[run] == RunKind::Drawn && m_profile.strings[m_profile.deviceOf(run).name].ends_with("memcpy"))
        return WorkKind::Copy;
    const WorkKind byName = ofName(runs.name[run], false);
    return byName == WorkKind::Compute && runs.op[run] ? ofName(m_profile.ops[runs.op[run]].type, false) : byName;
}

} // namespace opscope
