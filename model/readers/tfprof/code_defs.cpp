#include "readers/tfprof/code_defs.h"

#include "tfprof.pb.h"

namespace opscope {

void CodeDefs::add(OpId op, std::string_view codeDef)
{
    if (!codeDef.empty())
        m_uses.emplace_back(op, m_distinct.intern(codeDef));
}

void CodeDefs::addString(const wire::Entry& entry)
{
    m_strings.emplace(entry.key.integer(), m_builder.intern(entry.value.bytes));
}

StringId CodeDefs::resolve(std::string_view inlined, const wire::Field& id)
{
    if (!inlined.empty())
        return m_builder.intern(inlined);
    const auto found = m_strings.find(id.integer());
    if (found != m_strings.end())
        return found->second;
    if (id.integer() == 0)
        return {};
    m_builder.notes().add("a Python frame refers to a string that the file lacks");
    return m_builder.intern("?");
}

FrameId CodeDefs::frameOf(std::string_view trace)
{
    using Trace = pb::CodeDef::Trace;
    FrameId& frame = m_frames[trace];
    if (!frame) {
        const wire::Message fields(trace);
        const std::string_view file = fields[Trace::kFileFieldNumber].bytes;
        const std::string_view line = fields[Trace::kLineFieldNumber].bytes;
        // Id 0 is the first file's name, so a missing line id, which reads as 0, must mean that the frame has no source
        // text.
        const wire::Field lineId = fields[Trace::kLineIdFieldNumber];
        frame = m_builder.frame({
            .file = resolve(file, fields[Trace::kFileIdFieldNumber]),
            .function = resolve(fields[Trace::kFunctionFieldNumber].bytes, fields[Trace::kFunctionIdFieldNumber]),
            .source = line.empty() && lineId.integer() == 0 ? StringId() : resolve(line, lineId),
            .line = static_cast<std::int32_t>(fields[Trace::kLinenoFieldNumber].integer()),
        });
    }
    return frame;
}

void CodeDefs::finish()
{
    Column<StringId, StackId> stacks(m_distinct.size());
    for (const StringId id : stacks.ids()) {
        m_builder.progress().check();
        try {
            for (const wire::Field& field : wire::Message(m_distinct[id])) {
                if (field.number == pb::CodeDef::kTracesFieldNumber)
                    stacks[id] = m_builder.stack(stacks[id], frameOf(field.bytes));
            }
        } catch (const wire::Damaged&) {
            m_builder.notes().add("a damaged Python stack was read only up to the damage");
        }
    }
    for (const auto& [op, codeDef] : m_uses) {
        if (!m_builder.op(op).stack)
            m_builder.op(op).stack = stacks[codeDef];
    }
}

} // namespace opscope
