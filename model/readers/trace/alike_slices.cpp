#include "readers/trace/alike_slices.h"

namespace opscope {

void AlikeSlices::setDetails(ProfileBuilder& builder, const std::function<SliceDetails(SliceId)>& detailsOf)
{
    for (Groups& groups : m_groups) {
        for (const SliceId example : groups.examples)
            groups.details.push_back(builder.details(detailsOf(example)));
    }
    SparseColumn<SliceId, DetailsId>& column = builder.detailsOfSlices();
    column.prepareForChunks(m_slices.last);
    forEachOnAllCores(m_chunks.size(), [&](std::size_t position, std::size_t /*worker*/) {
        const Groups groups = std::move(m_groups[position]);
        const IdRange<SliceId> chunk = m_chunks[position];
        for (const SliceId slice : chunk) {
            if (const std::uint16_t group = groups.ofSlice[slice.index - chunk.first]; group != kNoGroup)
                column.set(slice, groups.details[group]);
        }
    });
}

} // namespace opscope
