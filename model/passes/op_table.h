#pragma once

#include "profile/builder.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

/// Makes the ops of one trace file, one for each distinct path, type and stack.
class OpTable {
public:
    explicit OpTable(ProfileBuilder& builder) : m_builder(builder) {}

    OpId get(PathId path, StringId type, StackId stack = {}, Gradient gradient = Gradient::No);
    /// Makes `slice`, whose lane must have its device, an execution of `op`.
    void assign(SliceId slice, OpId op, SliceKind kind, bool counted = true);
    /// Returns the op that differs from `op` only in its stack. A gradient op is returned as it is.
    OpId withStack(OpId op, StackId stack);
    /// Returns the op for accelerator work that no host op is known to have started. `stack` is that of its launch.
    OpId unattributed(SliceId slice, StackId stack = {});
    /// Adds a note that says how much work was passed to `unattributed`, if any was.
    void noteUnattributed(const Clock& clock) const;

private:
    ProfileBuilder& m_builder;
    absl::flat_hash_map<std::tuple<PathId, StringId, StackId, Gradient>, OpId> m_ops;
    std::int64_t m_unattributedCount = 0;
    double m_unattributedTicks = 0;
};

} // namespace opscope
