#pragma once

#include "profile/builder.h"
#include "readers/snapshot/pickle.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

/// Makes ops for a snapshot, which has only stacks. There is one op for each pair of a Python stack and the operator
/// that its C++ frames name.
class SnapshotOps {
public:
    SnapshotOps(Pickle& pickle, ProfileBuilder& builder) : m_pickle(pickle), m_builder(builder) {}

    /// Returns the op that `frames` stands for on `device`. The list has the innermost frame first, and may be empty or
    /// missing.
    OpId opOf(Pickle::Value frames, DeviceId device);

private:
    /// Holds what one frame says. Its `frame` is none unless it is a Python frame.
    struct Meaning {
        FrameId frame;
        StringId operatorName;
        bool isInBackward = false;
    };

    Meaning meaningOf(Pickle::Value frame);
    StringId intern(Pickle::Value text);

    Pickle& m_pickle;
    ProfileBuilder& m_builder;
    /// The texts, frames and lists are cached by the pickle's own numbers, so a value that it shares is looked at once.
    absl::flat_hash_map<std::int64_t, StringId> m_texts;
    absl::flat_hash_map<std::int64_t, Meaning> m_frames;
    absl::flat_hash_map<std::pair<std::int64_t, DeviceId>, OpId> m_lists;
    /// Caches the meaning of each C++ frame by the name of its function.
    absl::flat_hash_map<StringId, Meaning> m_nativeFrames;
    absl::flat_hash_map<std::tuple<StackId, StringId, bool, DeviceId>, OpId> m_ops;
};

} // namespace opscope
