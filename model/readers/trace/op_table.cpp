#include "readers/trace/op_table.h"

#include "base/units.h"

#include <fmt/format.h>

namespace opscope {

OpId OpTable::get(PathId path, StringId type, StackId stack, Gradient gradient)
{
    OpId& op = m_ops[{path, type, stack, gradient}];
    if (!op) {
        ProfileBuilder& builder = m_events.builder;
        op =
            builder.draft().ops.add({.path = path, .type = type, .stack = stack, .gradient = gradient != Gradient::No});
        if (gradient == Gradient::ForwardStack)
            builder.draft().ops[op].forward = op;
    }
    return op;
}

void OpTable::assign(RunId run, OpId op, RunKind kind, bool counted)
{
    Profile& profile = m_events.builder.draft();
    profile.runs.op[run] = op;
    profile.runs.kind[run] = kind;
    profile.runs.counted[run] = counted ? 1 : 0;
    m_events.builder.insert(profile.ops[op].devices, profile.deviceOf(run).name);
}

OpId OpTable::unattributed(RunId run)
{
    ++m_unattributedCount;
    m_unattributedTicks += static_cast<double>(m_events.runs.duration[run]);
    const StringId name = m_events.runs.name[run];
    return get(m_events.builder.path(m_events.builder.path({}, "(unattributed)"), name), name);
}

void OpTable::noteUnattributed() const
{
    if (m_unattributedCount == 0)
        return;
    m_events.builder.notes().add(
        fmt::format("{} of accelerator time, in {}, could not be tied to an op and is listed under (unattributed)",
                    units::time(m_unattributedTicks / static_cast<double>(m_events.clock.ticksPerMicro)),
                    units::counted(m_unattributedCount, "event")));
}

} // namespace opscope
