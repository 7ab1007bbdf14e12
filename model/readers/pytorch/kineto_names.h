#pragma once

#include "readers/trace/events.h"

namespace opscope {

/// What PyTorch's categories and names mean, worked out once for each distinct string.
class KinetoNames {
public:
    enum class Role : std::uint8_t { Unknown, Op, RuntimeCall, DeviceEvent, Frame, Module, Other };

    struct Meaning {
        /// The op type, or a module's name without its prefix.
        StringId type;
        /// Set for `ProfilerStep#n`.
        StepId step;
        bool isBackwardRoot = false;
        bool known = false;
    };

    explicit KinetoNames(Events& events) : m_events(events), m_builder(events.builder) {}

    Role role(RunId run);
    Meaning meaning(RunId run);
    /// From the `Call stack` argument of old files.
    StackId callStack(StringId text);
    /// `[[2, 3], []]` becomes `2x3, -`.
    StringId shapes(StringId dims);

private:
    Events& m_events;
    ProfileBuilder& m_builder;
    Column<StringId, Role> m_roles;
    Column<StringId, Meaning> m_meanings;
    Column<StringId, StackId> m_callStacks;
    Column<StringId, StringId> m_shapes;
};

DeviceId kinetoCpu(Events& events);
DeviceId kinetoGpu(Events& events, std::int64_t index);

} // namespace opscope
