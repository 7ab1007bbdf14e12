#pragma once

#include "base/progress.h"
#include "profile/profile.h"
#include "profile/profile_index.h"

namespace opscope {

/// The bytewise order of full names, found without spelling any out.
struct NameOrder {
    NameOrder(const Profile& profile, const Progress& progress);

    std::vector<PathId> paths;
    Column<PathId, std::uint32_t> rank;
    /// Ops with one path keep their order.
    std::vector<OpId> ops;
};

const NameOrder& nameOrderOf(const ProfileIndex& index, const Progress& progress);

} // namespace opscope
