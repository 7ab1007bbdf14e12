#pragma once

#include "readers/json/trace_header.h"
#include "readers/pytorch/kineto_names.h"

namespace opscope {

/// Which GPU each stream and each memory event of a PyTorch trace belongs to. A GPU has the number that its kernels
/// state. ROCm's kernels count the CPU sockets first, so there memory events and properties call it by a lower one.
class KinetoGpus {
public:
    /// The processes must have their ranks.
    KinetoGpus(Events& events, KinetoNames& names, const TraceHeader& header);

    DeviceId ofStream(LaneId lane);
    /// `index` is the one that a memory event on `lane` states.
    DeviceId ofMemory(LaneId lane, std::int64_t index);

private:
    void numberStreams(KinetoNames& names);
    void pairRocmNumbers();
    RankId rankOf(LaneId lane) const;
    std::optional<TraceHeader::StatedGpu> propertiesOf(RankId rank, std::int64_t number) const;

    Events& m_events;
    const TraceHeader& m_header;
    bool m_isRocm = false;
    std::map<LaneId, std::int64_t> m_numberOfStream;
    /// For ROCm, by rank and the index that memory events state, the number that kernels state.
    std::map<std::pair<RankId, std::int64_t>, std::int64_t> m_numberOfIndex;
};

} // namespace opscope
