#include "readers/xspace/hlo_modules.h"

#include "xspace.pb.h"

namespace opscope {
namespace {

/// Returns the entry of `table` with this id, or the default value if there is none. Ids count from 1.
template <class Value>
Value byId(const std::vector<Value>& table, std::uint64_t id)
{
    return id >= 1 && id <= table.size() ? table[id - 1] : Value();
}

} // namespace

std::vector<StackId> HloModules::readFrameIndex(const wire::Message& index)
{
    using Index = pb::HloFrameIndex;
    std::vector<StringId> files;
    std::vector<StringId> functions;
    std::vector<wire::Field> locations;
    std::vector<wire::Field> frames;
    for (const wire::Field& field : index) {
        if (field.number == Index::kFileNamesFieldNumber)
            files.push_back(m_builder.intern(field.bytes));
        else if (field.number == Index::kFunctionNamesFieldNumber)
            functions.push_back(m_builder.intern(field.bytes));
        else if (field.number == Index::kLocationsFieldNumber)
            locations.push_back(field);
        else if (field.number == Index::kFramesFieldNumber)
            frames.push_back(field);
    }
    const auto callerOf = [&](std::uint64_t id) {
        return frames[id - 1].message()[Index::Frame::kCallerIdFieldNumber].value;
    };
    std::vector<StackId> stacks(frames.size());
    std::vector<bool> entered(frames.size());
    std::vector<std::uint64_t> pending;
    for (std::uint64_t first = 1; first <= frames.size(); ++first) {
        for (std::uint64_t id = first; id >= 1 && id <= frames.size() && !entered[id - 1]; id = callerOf(id)) {
            entered[id - 1] = true;
            pending.push_back(id);
        }
        for (; !pending.empty(); pending.pop_back()) {
            const std::uint64_t id = pending.back();
            const wire::Message location =
                byId(locations, frames[id - 1].message()[Index::Frame::kLocationIdFieldNumber].value).message();
            const Frame frame{byId(files, location[Index::Location::kFileIdFieldNumber].value),
                              byId(functions, location[Index::Location::kFunctionIdFieldNumber].value),
                              {},
                              static_cast<std::int32_t>(location[Index::Location::kLineFieldNumber].integer())};
            stacks[id - 1] = m_builder.stack(byId(stacks, callerOf(id)), m_builder.frame(frame));
        }
    }
    return stacks;
}

void HloModules::add(std::string_view name, const wire::Message& hloProto)
{
    using Metadata = pb::HloMetadata;
    const StringId moduleName = m_builder.intern(name);
    const wire::Message module = hloProto[pb::HloProto::kModuleFieldNumber].message();
    const std::vector<StackId> stacks = readFrameIndex(module[pb::HloModule::kFrameIndexFieldNumber].message());
    for (const wire::Field& computation : module) {
        if (computation.number != pb::HloModule::kComputationsFieldNumber)
            continue;
        for (const wire::Field& field : computation.message()) {
            if (field.number != pb::HloComputation::kInstructionsFieldNumber)
                continue;
            const wire::Message metadata = field.message()[pb::HloInstruction::kMetadataFieldNumber].message();
            Instruction instruction{m_builder.intern(metadata[Metadata::kOpTypeFieldNumber].bytes),
                                    m_builder.intern(metadata[Metadata::kOpNameFieldNumber].bytes),
                                    byId(stacks, metadata[Metadata::kFrameIdFieldNumber].value)};
            if (const StringId file = m_builder.intern(metadata[Metadata::kSourceFileFieldNumber].bytes);
                file && !instruction.stack) {
                const auto line = static_cast<std::int32_t>(metadata[Metadata::kSourceLineFieldNumber].integer());
                instruction.stack = m_builder.stack({}, m_builder.frame({.file = file, .line = line}));
            }
            m_instructions[{moduleName,
                            m_builder.intern(field.message()[pb::HloInstruction::kNameFieldNumber].bytes)}] =
                instruction;
        }
    }
}

HloModules::Instruction HloModules::find(std::string_view module, std::string_view instruction) const
{
    const StringPool& strings = *m_builder.profile().strings;
    const auto found = m_instructions.find(std::pair(strings.find(module), strings.find(instruction)));
    return found == m_instructions.end() ? Instruction() : found->second;
}

} // namespace opscope
