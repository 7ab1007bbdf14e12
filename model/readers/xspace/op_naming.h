#pragma once

#include "readers/trace/events.h"
#include "readers/xspace/hlo_modules.h"
#include <absl/container/flat_hash_map.h>

namespace opscope {

/// Works out the op that an XSpace event stands for, once for each distinct name.
class OpNaming {
public:
    struct Named {
        /// The path is none if the event is not an op.
        PathId path;
        StringId type;
        /// The stack has the source lines that created an XLA op. It is none for other ops, and if they are unknown.
        StackId stack;
        Gradient gradient = Gradient::No;
    };

    OpNaming(Events& events, HloModules& modules) : m_events(events), m_builder(events.builder), m_modules(modules) {}

    Named hostEvent(SliceId slice);
    Named gpuEvent(SliceId slice);
    /// Names an op that ran on a TPU. `module` is the name of the `XLA Modules` event around it.
    Named tpuEvent(SliceId slice, StringId module);

private:
    Named named(std::string_view path, std::string_view type);
    Named byFullName(std::string_view fullName);
    Named byHostName(std::string_view name);
    Named xlaOp(SliceId slice, StringId instruction, StringId module);
    Named nameXlaOp(SliceId slice, std::string_view instruction, std::string_view module);
    StackId sourceStack(std::string_view lines);

    Events& m_events;
    ProfileBuilder& m_builder;
    HloModules& m_modules;
    absl::flat_hash_map<StringId, Named> m_hostNames;
    absl::flat_hash_map<StringId, Named> m_fullNames;
    absl::flat_hash_map<std::tuple<StringId, StringId, std::int64_t, StringId, StringId>, Named> m_xlaOps;
};

} // namespace opscope
