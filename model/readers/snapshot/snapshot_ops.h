#pragma once

#include "profile/builder.h"
#include "readers/snapshot/pickle.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

/// A snapshot has stacks and no ops. This makes one op for each Python stack and the operator that its C++ frames name.
class SnapshotOps {
public:
    SnapshotOps(Pickle& pickle, ProfileBuilder& builder) : m_pickle(pickle), m_builder(builder) {}

    /// `frames` is a list, innermost first, and may be empty or missing.
    OpId opOf(Pickle::Value frames, DeviceId device);

private:
    /// What one frame says. Only a Python frame has an id.
    struct Meaning {
        FrameId frame;
        StringId operatorName;
        bool isInBackward = false;
    };

    Meaning meaningOf(Pickle::Value frame);
    StringId intern(Pickle::Value text);

    Pickle& m_pickle;
    ProfileBuilder& m_builder;
    /// These three go by the pickle's own numbers, so what it shares is looked at once.
    absl::flat_hash_map<std::int64_t, StringId> m_texts;
    absl::flat_hash_map<std::int64_t, Meaning> m_frames;
    absl::flat_hash_map<std::pair<std::int64_t, DeviceId>, OpId> m_lists;
    /// By the name of the function.
    absl::flat_hash_map<StringId, Meaning> m_nativeFrames;
    absl::flat_hash_map<std::tuple<StackId, StringId, bool, DeviceId>, OpId> m_ops;
};

} // namespace opscope
