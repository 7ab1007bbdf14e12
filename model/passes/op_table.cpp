#include "passes/op_table.h"

#include <fmt/format.h>

#include <utility>

namespace opscope {

OpId OpTable::add(const Key& key)
{
    const auto [path, type, stack, gradient] = key;
    const OpId op = m_builder.addOp({.path = path,
                                     .type = type,
                                     .stack = stack,
                                     .gradient = gradient != Gradient::No,
                                     .continuesOp = !m_opsOfReplays.empty() && m_opsOfReplays.contains(key)});
    if (gradient == Gradient::ForwardStack)
        m_builder.op(op).forward = op;
    return op;
}

OpId OpTable::get(PathId path, StringId type, StackId stack, Gradient gradient)
{
    const Key key(path, type, stack, gradient);
    OpId& op = entryOf(key);
    if (!op)
        op = add(key);
    return op;
}

OpId& OpTable::entryOf(const Key& key)
{
    const auto [path, type, stack, gradient] = key;
    if (!path || path.index < m_firstPath)
        return m_ops[key];
    OpId& first = m_firstOpOfPath.grownTo(PathId(path.index - m_firstPath));
    if (!first)
        return first;
    const Op& op = m_builder.op(first);
    return op.type == type && op.stack == stack && op.kindOfGradient() == gradient ? first : m_ops[key];
}

OpId OpTable::forWork(SliceId work, const Key& key)
{
    const PathId place = std::as_const(m_placesInReplays)[work];
    if (!place)
        return std::apply([this](auto... parts) { return get(parts...); }, key);
    const bool isFirst = !entryOf(key) && !m_opsOfReplays.contains(key);
    OpId& op = m_opsOfReplays[key][place];
    if (!op) {
        op = add(key);
        m_builder.op(op).placeInReplay = place;
        m_builder.op(op).continuesOp = !isFirst;
    }
    return op;
}

void OpTable::assign(SliceId slice, OpId op, SliceKind kind, bool counted)
{
    m_builder.setOp(slice, op, kind, counted);
    m_builder.insert(m_builder.op(op).devices, m_builder.profile().deviceOf(slice).name);
}

OpId OpTable::ofLaunchedWork(SliceId work, OpId op, StackId stack)
{
    const Op known = m_builder.op(op);
    if (!stack || known.gradient)
        stack = known.stack;
    if (stack == known.stack && !std::as_const(m_placesInReplays)[work])
        return op;
    const OpId moved = forWork(work, {known.path, known.type, stack, known.kindOfGradient()});
    m_builder.op(moved).role = known.role;
    return moved;
}

OpId OpTable::unattributed(SliceId slice, StackId stack)
{
    const Slices& slices = m_builder.profile().slices;
    ++m_unattributedCount;
    m_unattributedTicks += static_cast<double>(slices.duration[slice]);
    const PathId scope = m_builder.path({}, kUnattributedScope);
    return forWork(slice, {m_builder.path(scope, slices.name[slice]), slices.name[slice], stack, Gradient::No});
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
