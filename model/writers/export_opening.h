#pragma once

#include "base/json_writer.h"
#include "steps/period.h"
#include "writers/sink.h"

namespace opscope {

/// Lists some ids in the order in which they were added, and knows the position of each.
template <class IdType>
class Numbering {
public:
    explicit Numbering(std::size_t idCount) : m_positions(idCount, -1) {}

    /// Adds `id` unless it is none or has been added before.
    void add(IdType id)
    {
        if (id && m_positions[id] < 0) {
            m_positions[id] = static_cast<std::int32_t>(m_ids.size());
            m_ids.push_back(id);
        }
    }
    /// Returns the position of `id`, or -1 if it is none or was not added.
    std::int64_t operator[](IdType id) const { return id ? m_positions[id] : -1; }
    const std::vector<IdType>& ids() const { return m_ids; }

private:
    Column<IdType, std::int32_t> m_positions;
    std::vector<IdType> m_ids;
};

/// Says what part of a profile an export holds.
struct ExportedPart {
    explicit ExportedPart(const Profile& profile)
        : ops(profile.ops.size()), details(profile.sliceDetails.size()), devices(profile.devices.size()),
          threadOf(profile.slices.size())
    {
    }

    Numbering<OpId> ops;
    Numbering<DetailsId> details;
    /// A device's process id is its position plus 1.
    Numbering<DeviceId> devices;
    /// A thread's id is its position plus 1. One lane may take several threads, which follow each other.
    std::vector<LaneId> laneOfThread;
    /// Holds the id of each slice's thread, or 0 if the slice is left out.
    Column<SliceId, std::uint32_t> threadOf;
    /// Says whether every slice of the exported steps is there, so that advice can be given on them.
    bool hasWholeSteps = true;
    /// Says whether the export holds the blocks of every pool of memory. If not, it holds those of none.
    bool hasMemory = false;

    bool holds(SliceId slice) const { return slice && threadOf[slice] != 0; }
};

/// Returns the ticks that an export adds to the profile's times. Viewers read times as doubles, which hold whole
/// microseconds since the epoch but no fractions of them. So tfprof's times stay as tfprof writes them, and finer ones
/// count from 0.
inline Wide exportedOrigin(const Profile& profile)
{
    return profile.ticksPerMicro == 1 ? profile.origin : 0;
}

/// Writes the `opscope` member of a timeline export, which holds what it takes to get the same sums and the same advice
/// when the file is read back. `json` must write to `sink`, and must have the trace's object open.
void writeExportOpening(const Profile& profile, const ExportedPart& part, const Period& period, JsonWriter& json,
                        Sink& sink);

} // namespace opscope
