#pragma once

#include "readers/trace/events.h"
#include "readers/trace/signatures.h"

namespace opscope {

/// Fills the side tables from the arguments of PyTorch's events.
class KinetoDetails {
public:
    explicit KinetoDetails(Events& events) : m_events(events), m_builder(events.builder), m_signatures(m_builder) {}

    SliceDetails ofHostOp(SliceId slice);
    SliceDetails ofDeviceEvent(SliceId slice);

private:
    LaunchConfigId launchConfigOf(SliceId slice);
    CopyId copyOf(SliceId slice);
    CollectiveId collectiveOf(SliceId slice);

    Events& m_events;
    ProfileBuilder& m_builder;
    Signatures m_signatures;
    Memo<StringId, std::optional<LaunchConfig::Dimensions>> m_dimensions;
    Memo<StringId, std::optional<Copy>> m_copiesByName;
};

} // namespace opscope
