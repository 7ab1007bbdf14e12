#pragma once

#include "passes/op_table.h"
#include "passes/slice_relations.h"
#include "profile/builder.h"

namespace opscope {

/// Says what one producer's slices mean. Its two functions are called in order, and the trace passes run in between.
class TraceMapping {
public:
    virtual ~TraceMapping() = default;

    /// Gives each lane its device, marks the Python frames, and fills in `relations`.
    virtual void findRelations(SliceRelations& relations) = 0;
    /// Assigns ops to the slices, and sets their self times. The slices have their parents, launchers and steps by
    /// then. Work on a stream that is left without an op goes to the op that launched it.
    virtual void nameOps(const SliceRelations& relations, OpTable& ops) = 0;
};

/// Applies `mapping` and the trace passes to the sorted slices of one file.
void runTracePasses(ProfileBuilder& builder, IdRange<SliceId> slices, IdRange<LaneId> lanes, const Clock& clock,
                    TraceMapping& mapping);

} // namespace opscope
