#pragma once

#include "profile/builder.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

/// Makes the ops of one trace file, one for each distinct path, type and stack.
class OpTable {
public:
    explicit OpTable(ProfileBuilder& builder) : m_builder(builder), m_firstPath(builder.profile().paths.size()) {}

    OpId get(PathId path, StringId type, StackId stack = {}, Gradient gradient = Gradient::No);
    /// Makes `slice`, whose lane must have its device, an execution of `op`.
    void assign(SliceId slice, OpId op, SliceKind kind, bool counted = true);
    /// Returns the op for work that `op` has launched from `stack`. It differs from `op` only in that stack, unless
    /// that is none or `op` is a gradient's, and in the work's place in a replay.
    OpId ofLaunchedWork(SliceId work, OpId op, StackId stack);
    /// Returns the op for accelerator work that no host op is known to have started. `stack` is that of its launch.
    OpId unattributed(SliceId slice, StackId stack = {});
    /// Adds a note that says how much work was passed to `unattributed`, if any was.
    void noteUnattributed(const Clock& clock) const;
    /// Gives a replayed kernel that has no op yet the `Op::placeInReplay` of the one that it will get.
    void placeInReplay(SliceId work, PathId place) { m_placesInReplays.set(work, place); }

private:
    using Key = std::tuple<PathId, StringId, StackId, Gradient>;

    /// Returns the place that holds the op with this key, which is none until the op is made.
    OpId& entryOf(const Key& key);
    OpId add(const Key& key);
    OpId forWork(SliceId work, const Key& key);

    ProfileBuilder& m_builder;
    /// Most paths have one op, so the first op of each path that this file has added is kept by that path. Only the
    /// others are hashed.
    std::size_t m_firstPath;
    Column<PathId, OpId> m_firstOpOfPath;
    absl::flat_hash_map<Key, OpId> m_ops;
    SparseColumn<SliceId, PathId> m_placesInReplays;
    absl::flat_hash_map<Key, absl::flat_hash_map<PathId, OpId>> m_opsOfReplays;
    std::int64_t m_unattributedCount = 0;
    double m_unattributedTicks = 0;
};

} // namespace opscope
