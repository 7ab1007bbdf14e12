#pragma once

#include "base/json_writer.h"
#include "steps/period.h"
#include "writers/sink.h"

namespace opscope {

/// Lists the ops, devices and details that the exported slices refer to. Ops and details are numbered by their
/// position. Devices are numbered by their position plus one, which is their process id.
struct ExportedRows {
    std::vector<OpId> ops;
    std::vector<DeviceId> devices;
    std::vector<DetailsId> details;
};

/// Returns the ticks that an export adds to the profile's times. Viewers read times as doubles, which hold whole
/// microseconds since the epoch but no fractions of them. So tfprof's times stay as tfprof writes them, and finer ones
/// count from 0.
inline Wide exportedOrigin(const Profile& profile)
{
    return profile.ticksPerMicro == 1 ? profile.origin : 0;
}

/// Writes the `opscope` member of a timeline export, which holds what it takes to get the same sums when the file is
/// read back. `json` must write to `sink`, and must have the trace's object open.
void writeExportTables(const Profile& profile, const ExportedRows& rows, const Period& period, JsonWriter& json,
                       Sink& sink);

} // namespace opscope
