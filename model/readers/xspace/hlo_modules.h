#pragma once

#include "profile/builder.h"
#include "readers/protobuf/wire.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

/// Keeps what the compiled programs that are embedded in an XSpace say about their instructions.
class HloModules {
public:
    struct Instruction {
        StringId opType;
        StringId opName;
        /// The stack has the source lines that created the op. It is none if the program does not state them.
        StackId stack;
    };

    explicit HloModules(ProfileBuilder& builder) : m_builder(builder) {}

    /// Adds the instructions of one compiled program. `name` has the form `module(program_id)`.
    void add(std::string_view name, const wire::Message& hloProto);
    /// Returns what is known about an instruction. All fields of the result are none if the instruction is missing.
    Instruction find(std::string_view module, std::string_view instruction) const;

private:
    std::vector<StackId> readFrameIndex(const wire::Message& index);

    ProfileBuilder& m_builder;
    absl::flat_hash_map<std::pair<StringId, StringId>, Instruction> m_instructions;
};

} // namespace opscope
