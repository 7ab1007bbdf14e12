#pragma once

#include "profile/profile.h"

/// Which slices share a colour.
namespace opscope {

enum class ColourBy : std::uint8_t { Op, KernelClass, Scope };

class Colouring {
public:
    Colouring() = default;
    explicit Colouring(const Profile& profile);

    /// The op's type. A kernel that no operator launched, as in a replayed graph, goes by its own name.
    static StringId opKeyOf(const Profile& profile, SliceId slice);
    /// The innermost module, annotation or name scope around the run's op; none if there is no such scope.
    StringId scopeOf(const Profile& profile, SliceId slice) const
    {
        return m_scopes[profile.ops[profile.slices.op[slice]].path];
    }

private:
    Column<PathId, StringId> m_scopes;
};

} // namespace opscope
