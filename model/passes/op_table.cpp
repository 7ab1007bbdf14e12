#include "passes/op_table.h"

#include <fmt/format.h>

namespace opscope {

OpId OpTable::get(PathId path, StringId type, StackId stack, Gradient gradient)
{
    OpId& op = m_ops[{path, type, stack, gradient}];
    if (op)
        return op;
    op = m_builder.addOp({.path = path, .type = type, .stack = stack, .gradient = gradient != Gradient::No});
    if (gradient == Gradient::ForwardStack)
        m_builder.op(op).forward = op;
    return op;
}

void OpTable::assign(SliceId slice, OpId op, SliceKind kind, bool counted)
{
    m_builder.setOp(slice, op, kind, counted);
    m_builder.insert(m_builder.op(op).devices, m_builder.profile().deviceOf(slice).name);
}

OpId OpTable::withStack(OpId op, StackId stack)
{
    const Op known = m_builder.op(op);
    if (known.stack == stack || known.gradient)
        return op;
    const OpId moved = get(known.path, known.type, stack);
    m_builder.op(moved).role = known.role;
    return moved;
}

OpId OpTable::unattributed(SliceId slice, StackId stack)
{
    const Slices& slices = m_builder.profile().slices;
    ++m_unattributedCount;
    m_unattributedTicks += static_cast<double>(slices.duration[slice]);
    const PathId scope = m_builder.path({}, kUnattributedScope);
    return get(m_builder.path(scope, slices.name[slice]), slices.name[slice], stack);
}

void OpTable::noteUnattributed(const Clock& clock) const
{
    if (m_unattributedCount == 0)
        return;
    const double micros = m_unattributedTicks / static_cast<double>(clock.ticksPerMicro);
    m_builder.notes().add(
        fmt::format("{} of accelerator time, in {}, could not be tied to an op and is listed under (unattributed)",
                    units::time(micros), units::counted(m_unattributedCount, "event")));
}

} // namespace opscope
