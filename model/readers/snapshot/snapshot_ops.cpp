#include "readers/snapshot/snapshot_ops.h"

#include "base/text.h"

#include <re2/re2.h>

namespace opscope {
namespace {

using Kind = Pickle::Value::Kind;

/// Says whether a frame's file holds Python code. Code that was typed or generated has a name such as `<stdin>`, and a
/// notebook's cell has one that ends in `.py`.
bool isPythonFile(std::string_view file)
{
    return file.ends_with(".py") || file.ends_with(".pyc") || file.starts_with('<');
}

} // namespace

StringId SnapshotOps::intern(Pickle::Value text)
{
    if (text.kind != Kind::Text)
        return {};
    const auto [entry, isNew] = m_texts.try_emplace(text.number);
    if (isNew)
        entry->second = m_builder.intern(m_pickle.text(text));
    return entry->second;
}

SnapshotOps::Meaning SnapshotOps::meaningOf(Pickle::Value frame)
{
    if (frame.kind != Kind::Dictionary)
        return {};
    const auto [known, isNew] = m_frames.try_emplace(frame.number);
    if (!isNew)
        return known->second;

    const StringId file = intern(m_pickle.member(frame, "filename"));
    const StringId function = intern(m_pickle.member(frame, "name"));
    if (isPythonFile(m_builder[file])) {
        const auto line = static_cast<std::int32_t>(
            std::clamp<std::int64_t>(m_pickle.integer(frame, "line").value_or(0), 0, INT32_MAX));
        return known->second = {m_builder.frame({.file = file, .function = function, .line = line})};
    }
    const auto [native, isNewNative] = m_nativeFrames.try_emplace(function);
    if (isNewNative) {
        static const RE2 kOperator(
            R"(^at::_ops::(\w+?)(?:_?_(?:[A-Z]\w*|memory_format|out|int))?::(?:call|redispatch))");
        if (std::string name; RE2::PartialMatch(m_builder[function], kOperator, &name))
            native->second.operatorName = m_builder.intern("aten::" + name);
        native->second.isInBackward = text::contains(m_builder[function], "autograd::Engine::");
    }
    return known->second = native->second;
}

OpId SnapshotOps::opOf(Pickle::Value frames, DeviceId device)
{
    OpId& ofList = m_lists[{frames.kind == Kind::List ? frames.number : -1, device}];
    if (ofList)
        return ofList;

    StackId stack;
    StringId type;
    bool isInBackward = false;
    const std::span<const Pickle::Value> innermostFirst = m_pickle.items(frames);
    for (auto next = innermostFirst.rbegin(); next != innermostFirst.rend(); ++next) {
        const Meaning meaning = meaningOf(*next);
        isInBackward = isInBackward || meaning.isInBackward;
        // The op's type is the outermost operator that the innermost Python frame calls.
        if (meaning.frame) {
            stack = m_builder.stack(stack, meaning.frame);
            type = {};
        } else if (!type) {
            type = meaning.operatorName;
        }
    }
    OpId& op = m_ops[{stack, type, isInBackward, device}];
    if (!op) {
        type = type ? type : m_builder.intern("(allocation)");
        const PathId scope = isInBackward ? m_builder.path({}, "backward") : PathId();
        op = m_builder.addOp({.path = m_builder.path(scope, type),
                              .type = type,
                              .stack = stack,
                              .devices = m_builder.list({m_builder.profile().devices[device].name}),
                              .gradient = isInBackward});
    }
    return ofList = op;
}

} // namespace opscope
