#pragma once

#include "profile/builder.h"
#include "readers/tfprof/device_names.h"

#include <map>

namespace opscope {

/// The devices of a TensorFlow 1 recording, each with its lanes and memory counter.
class GraphDevices {
public:
    struct Place {
        DeviceId device;
        StringId name;
        /// What an op's record there adds to.
        SliceKind kind = SliceKind::Drawn;
        LaneId opLane;
        /// For records that are no op, such as `RecvTensor`.
        LaneId otherLane;
        CounterId memory;
    };

    /// The rank's name, if it has one, goes before the devices' names.
    GraphDevices(ProfileBuilder& builder, const Clock& clock, RankId rank);

    /// `peers` are all devices of the same step. The reference stays valid.
    Place& place(const DeviceName& name, const std::vector<DeviceName>& peers);
    CounterId memoryOf(Place& place);
    /// Whether `devices` has a GPU but no record of what any GPU executed.
    static bool lacksStreams(const std::vector<DeviceName>& devices);

private:
    StringId acceleratorOf(const DeviceName& name, const std::vector<DeviceName>& peers);
    ProfileBuilder& m_builder;
    Clock m_clock;
    RankId m_rank;
    std::map<std::pair<std::string, bool>, Place> m_places;
};

/// Marks the profile, and tells the user what its figures lack.
void noteMissingStreams(ProfileBuilder& builder);

} // namespace opscope
