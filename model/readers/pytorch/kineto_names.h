#pragma once

#include "base/memo.h"
#include "readers/trace/events.h"

namespace opscope {

/// Says what PyTorch's categories and names mean. It works that out once for each distinct string.
class KinetoNames {
public:
    enum class Role : std::uint8_t { Op, RuntimeCall, DeviceEvent, Frame, Module, Other };

    struct Meaning {
        /// The type is that of the op, or for a module its name without the prefix.
        StringId type;
        /// The step is the one that a `ProfilerStep#n` marks. It is none for any other name.
        StepId step;
        bool isBackwardRoot = false;
        /// True if the name has a `#`, as PyTorch's own annotations do. Old files have no category for annotations.
        bool looksLikeAnnotation = false;
    };

    explicit KinetoNames(Events& events) : m_events(events), m_builder(events.builder) {}

    Role role(SliceId slice);
    /// Says whether the slice is an operator, an annotation or a runtime call. Its role must be `Op` or `RuntimeCall`.
    OpRole opRole(SliceId slice);
    /// Returns what the slice's name means. The reference is valid until the next call.
    const Meaning& meaning(SliceId slice);
    /// Gives one type, such as `iteration *`, to annotations whose names differ only in a count of steps.
    void mergeCountedAnnotations(const std::vector<SliceId>& annotations);
    /// Returns the stack that `text` spells out, which is the `Call stack` argument of old files.
    StackId callStack(StringId text);

private:
    Meaning meaningOf(StringId name);

    Events& m_events;
    ProfileBuilder& m_builder;
    Memo<StringId, Role> m_roles;
    Memo<StringId, bool> m_annotationCategories;
    /// Caches the meaning of each name. An entry without a type has not been worked out yet.
    Column<StringId, Meaning> m_meanings;
    Memo<StringId, StackId> m_callStacks;
};

/// Returns the CPU of the rank that `lane` belongs to.
DeviceId kinetoCpu(Events& events, LaneId lane);
/// Returns the GPU with this index on the rank that `lane` belongs to.
DeviceId kinetoGpu(Events& events, LaneId lane, std::int64_t index);

} // namespace opscope
