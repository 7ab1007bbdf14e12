#include "passes/cause_chains.h"

namespace opscope {

CauseChains::CauseChains(const Slices& slices, const SliceRelations& relations)
    : m_slices(slices), m_range(relations.slices)
{
    for (const SliceRelations::Cause& stated : relations.causes)
        m_statedCauses.set(stated.slice, stated.cause ? stated.cause : stated.slice);
}

SliceId CauseChains::causeOf(SliceId slice) const
{
    if (const SliceId stated = m_statedCauses[slice])
        return stated == slice ? SliceId() : stated;
    const SliceId launcher = m_slices.launcher[slice];
    return launcher ? launcher : m_slices.parent[slice];
}

PerSlice<SliceId> CauseChains::firstWhere(const std::function<bool(SliceId)>& test) const
{
    PerSlice<SliceId> answers(m_range);
    PerSlice<std::uint8_t> visited(m_range);
    std::vector<SliceId> walked;
    for (const SliceId start : m_range) {
        // Walk until the chain ends, the test passes, or a slice is met whose answer is known.
        SliceId at = start;
        while (at && visited[at] == 0) {
            visited[at] = 1;
            if (test(at)) {
                answers[at] = at;
                break;
            }
            walked.push_back(at);
            at = causeOf(at);
        }
        // A cycle ends at a slice of this very walk, whose answer is still none.
        const SliceId answer = at ? answers[at] : SliceId();
        for (const SliceId slice : walked)
            answers[slice] = answer;
        walked.clear();
    }
    return answers;
}

} // namespace opscope
