#pragma once

#include "base/memo.h"
#include "readers/trace/events.h"

namespace opscope {

/// What PyTorch's categories and names mean, worked out once for each distinct string.
class KinetoNames {
public:
    enum class Role : std::uint8_t { Op, RuntimeCall, DeviceEvent, Frame, Module, Other };

    struct Meaning {
        /// The op type, or a module's name without its prefix.
        StringId type;
        /// Set for `ProfilerStep#n`.
        StepId step;
        bool isBackwardRoot = false;
        /// Old files have no category for annotations, but PyTorch's own have a `#` in their names.
        bool looksLikeAnnotation = false;
    };

    explicit KinetoNames(Events& events) : m_events(events), m_builder(events.builder) {}

    Role role(SliceId slice);
    /// For an op or a runtime call.
    OpRole opRole(SliceId slice);
    /// The result lasts until the next call.
    const Meaning& meaning(SliceId slice);
    /// Gives annotations whose names differ only in a count of steps one type, such as `iteration *`.
    void mergeCountedAnnotations(const std::vector<SliceId>& annotations);
    /// From the `Call stack` argument of old files.
    StackId callStack(StringId text);

private:
    Meaning meaningOf(StringId name);

    Events& m_events;
    ProfileBuilder& m_builder;
    Memo<StringId, Role> m_roles;
    Memo<StringId, bool> m_annotationCategories;
    /// One without a type has not been worked out yet.
    Column<StringId, Meaning> m_meanings;
    Memo<StringId, StackId> m_callStacks;
};

/// The devices of the rank that `lane` belongs to.
DeviceId kinetoCpu(Events& events, LaneId lane);
DeviceId kinetoGpu(Events& events, LaneId lane, std::int64_t index);

} // namespace opscope
