#pragma once

#include "readers/json/trace_header.h"
#include "readers/pytorch/kineto_names.h"

namespace opscope {

/// Says which GPU each stream and each memory event of a PyTorch trace belongs to. A GPU has the number that its
/// kernels state. ROCm's kernels count the CPU sockets first, so on ROCm the memory events and the stated properties
/// call the same GPU by a lower number.
class KinetoGpus {
public:
    /// The processes of `events` must have their ranks already.
    KinetoGpus(Events& events, KinetoNames& names, const TraceHeader& header);

    DeviceId ofStream(LaneId lane);
    /// Returns the GPU that a memory event on `lane` means when it states the device index `index`.
    DeviceId ofMemory(LaneId lane, std::int64_t index);

private:
    void numberStreams(KinetoNames& names);
    void pairRocmNumbers();
    DeviceId gpuNumbered(LaneId lane, std::int64_t number);
    RankId rankOf(LaneId lane) const;
    std::optional<TraceHeader::StatedGpu> propertiesOf(RankId rank, std::int64_t number) const;

    Events& m_events;
    const TraceHeader& m_header;
    bool m_isRocm = false;
    std::map<LaneId, std::int64_t> m_numberOfStream;
    /// On ROCm, this maps a rank and the index that its memory events state to the number that its kernels state.
    std::map<std::pair<RankId, std::int64_t>, std::int64_t> m_numberOfIndex;
};

} // namespace opscope
