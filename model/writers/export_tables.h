#pragma once

#include "base/json_writer.h"
#include "query/period.h"
#include "writers/sink.h"

namespace opscope {

/// Writes the `opscope` member of a timeline export: what it takes to get the same sums when the file is read back.
/// `ops` are numbered by their position, and `devices` by their position plus one, which is their process id.
/// `json` writes to `sink`, and has the trace's object open.
void writeExportTables(const Profile& profile, const std::vector<OpId>& ops, const std::vector<DeviceId>& devices,
                       const Period& period, JsonWriter& json, Sink& sink);

} // namespace opscope
