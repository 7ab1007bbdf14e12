#pragma once

#include "profile/builder.h"
#include "readers/protobuf/wire.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

/// Gathers the Python stacks of one op log or ProfileProto. They refer to a table of strings that comes last in the
/// file, so each distinct stack is kept as bytes until the end.
class CodeDefs {
public:
    explicit CodeDefs(ProfileBuilder& builder) : m_builder(builder) {}

    void add(OpId op, std::string_view codeDef);
    /// Adds an entry of the table `id_to_string`.
    void addString(const wire::Entry& entry);
    /// Gives each op that has no stack yet the first stack that was added for it.
    void finish();

private:
    StringId resolve(std::string_view inlined, const wire::Field& id);
    FrameId frameOf(std::string_view trace);

    ProfileBuilder& m_builder;
    StringPool m_distinct;
    std::vector<std::pair<OpId, StringId>> m_uses;
    absl::flat_hash_map<std::int64_t, StringId> m_strings;
    absl::flat_hash_map<std::string_view, FrameId> m_frames;
};

} // namespace opscope
