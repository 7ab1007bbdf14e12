#pragma once

#include "base/parallel.h"
#include "profile/builder.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

/// Gives slices their details, by working them out once for those that are alike. A million kernels have a few hundred
/// launch configurations, so nearly all of the work is in comparing slices. That needs no builder, and runs on all
/// cores.
class AlikeSlices {
public:
    explicit AlikeSlices(IdRange<SliceId> slices) : m_slices(slices), m_chunks(slices), m_groups(m_chunks.size()) {}

    /// Groups the slices by `keyOf(slice)`, which returns an optional. A slice without a key keeps its details.
    template <class KeyOf>
    void group(const KeyOf& keyOf)
    {
        using Key = typename std::invoke_result_t<KeyOf, SliceId>::value_type;
        forEachOnAllCores(m_chunks.size(), [&](std::size_t position, std::size_t /*worker*/) {
            Groups& groups = m_groups[position];
            groups.ofSlice.reserve(m_chunks[position].size());
            absl::flat_hash_map<Key, std::uint16_t> known;
            for (const SliceId slice : m_chunks[position]) {
                const std::optional<Key> key = keyOf(slice);
                if (!key) {
                    groups.ofSlice.push_back(kNoGroup);
                    continue;
                }
                const auto [entry, isNew] = known.try_emplace(*key, groups.examples.size());
                if (isNew)
                    groups.examples.push_back(slice);
                groups.ofSlice.push_back(entry->second);
            }
        });
    }

    /// Gives each slice that has a key the details that `detailsOf` returns for a slice with that key. `detailsOf` is
    /// called on this thread, in the order of the slices.
    void setDetails(ProfileBuilder& builder, const std::function<SliceDetails(SliceId)>& detailsOf);

private:
    static constexpr std::uint16_t kNoGroup = 0xFFFF;

    /// Holds the groups of one chunk, which has fewer slices than `kNoGroup`.
    struct Groups {
        std::vector<SliceId> examples;
        std::vector<std::uint16_t> ofSlice;
        std::vector<DetailsId> details;
    };

    IdRange<SliceId> m_slices;
    Chunks<SliceId> m_chunks;
    std::vector<Groups> m_groups;
};

} // namespace opscope
