#pragma once

#include "profile/builder.h"
#include "readers/protobuf/wire.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

/// What the compiled programs embedded in an XSpace say about their instructions.
class HloModules {
public:
    struct Instruction {
        StringId opType;
        StringId opName;
        /// The lines that created the op.
        StackId stack;
    };

    explicit HloModules(ProfileBuilder& builder) : m_builder(builder) {}

    /// `name` is `module(program_id)`.
    void add(std::string_view name, const wire::Message& hloProto);
    /// Nothing is known about an instruction that is missing.
    Instruction find(std::string_view module, std::string_view instruction) const;

private:
    std::vector<StackId> readFrameIndex(const wire::Message& index);

    ProfileBuilder& m_builder;
    absl::flat_hash_map<std::pair<StringId, StringId>, Instruction> m_instructions;
};

} // namespace opscope
