#pragma once

#include "profile/profile.h"

/// Says which slices share a colour.
namespace opscope {

enum class ColourBy : std::uint8_t { Op, KernelClass, Scope };

class Colouring {
public:
    Colouring() = default;
    explicit Colouring(const Profile& profile);

    /// Returns the type of the slice's op. A kernel that no operator launched, as in a replayed graph, gets its
    /// own name instead.
    static StringId opKeyOf(const Profile& profile, SliceId slice);
    /// Returns the innermost module, annotation or name scope around the slice's op, or none if there is no such scope.
    StringId scopeOf(const Profile& profile, SliceId slice) const
    {
        return m_scopes[profile.ops[profile.slices.op[slice]].path];
    }

private:
    Column<PathId, StringId> m_scopes;
};

} // namespace opscope
