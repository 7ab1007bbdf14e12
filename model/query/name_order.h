#pragma once

#include "base/progress.h"
#include "profile/profile.h"
#include "profile/profile_index.h"

namespace opscope {

/// Holds the bytewise order of full names, which it finds without spelling any of them out.
struct NameOrder {
    NameOrder(const Profile& profile, const Progress& progress);

    std::vector<PathId> paths;
    Column<PathId, std::uint32_t> rank;
    /// The ops are sorted by full name. Ops with the same path keep their order.
    std::vector<OpId> ops;
};

const NameOrder& nameOrderOf(const ProfileIndex& index, const Progress& progress);

} // namespace opscope
