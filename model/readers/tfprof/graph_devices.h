#pragma once

#include "profile/builder.h"
#include "readers/tfprof/device_names.h"

#include <map>

namespace opscope {

/// Keeps the devices of a TensorFlow 1 recording, each with its lanes and its memory counter.
class GraphDevices {
public:
    struct Place {
        DeviceId device;
        StringId name;
        /// An op's slices on this device get this kind, which decides what time they add to.
        SliceKind kind = SliceKind::Drawn;
        LaneId opLane;
        /// This lane holds the records that are not ops, such as `RecvTensor`.
        LaneId otherLane;
        CounterId memory;
    };

    /// The rank's name, if it has one, goes before the devices' names.
    GraphDevices(ProfileBuilder& builder, const Clock& clock, RankId rank);

    /// Returns the place of the named device, and makes it on first use. `peers` are all devices of the same step. The
    /// reference stays valid.
    Place& place(const DeviceName& name, const std::vector<DeviceName>& peers);
    CounterId memoryOf(Place& place);
    /// Says whether `devices` has a GPU but no record of what any GPU executed.
    static bool lacksStreams(const std::vector<DeviceName>& devices);

private:
    StringId acceleratorOf(const DeviceName& name, const std::vector<DeviceName>& peers);
    ProfileBuilder& m_builder;
    Clock m_clock;
    RankId m_rank;
    std::map<std::pair<std::string, bool>, Place> m_places;
};

/// Marks the profile as lacking the accelerator's streams, and tells the user that its figures lack that time.
void noteMissingStreams(ProfileBuilder& builder);

} // namespace opscope
