#pragma once

#include "passes/slice_relations.h"
#include "readers/trace/alike_slices.h"
#include "readers/trace/events.h"
#include "readers/trace/signatures.h"

namespace opscope {

/// Fills the side tables from the arguments of PyTorch's events.
class KinetoDetails {
public:
    explicit KinetoDetails(Events& events)
        : m_events(events), m_builder(events.builder), m_signatures(m_builder), m_alike(events.sliceIds())
    {
    }

    /// Finds the ops, calls and kernels that will get the same details. It reads only facts and the slices' names.
    void findAlikeSlices(const SliceRelations& relations);
    /// Gives them their details. `findAlikeSlices` must have run.
    void describeSlices(const SliceRelations& relations);
    /// Corrects the grids of kernels that were launched by a call of ROCm's which takes its grid in threads. Kineto
    /// repeats such a grid as it was given. The kernels must have their details and launchers.
    void convertGridsToBlocks(const SliceRelations& relations);

private:
    /// Each argument that these two read must be listed in `findAlikeSlices`.
    SliceDetails ofHostOp(SliceId slice);
    SliceDetails ofDeviceEvent(SliceId slice);
    LaunchConfigId launchConfigOf(SliceId slice);
    CopyId copyOf(SliceId slice);
    StatedCostId statedCostOf(SliceId slice);
    CollectiveId collectiveOf(SliceId slice);

    Events& m_events;
    ProfileBuilder& m_builder;
    Signatures m_signatures;
    AlikeSlices m_alike;
    Memo<StringId, std::optional<LaunchConfig::Dimensions>> m_dimensions;
    Memo<StringId, std::optional<Copy>> m_copiesByName;
};

} // namespace opscope
