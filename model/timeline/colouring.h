#pragma once

#include "base/hues.h"
#include "profile/profile_index.h"

#include <set>

/// Says which slices share a colour.
namespace opscope {

enum class ColourBy : std::uint8_t { Work, Op, Scope };

class Colouring {
public:
    explicit Colouring(const Profile& profile);

    /// Returns the hue of a kernel's class, or of the kind of work that a slice of the host does.
    Hue hueOf(SliceId slice) const { return m_hues[slice]; }
    /// Returns the hues of the recording's kernels and copies, in the order of the palette.
    const std::set<Hue>& huesOfKernels() const { return m_huesOfKernels; }
    const std::set<Hue>& huesOfHost() const { return m_huesOfHost; }

    /// Returns the type of the slice's op. A kernel that no operator launched, as in a replayed graph, gets its
    /// own name instead.
    static StringId opKeyOf(const Profile& profile, SliceId slice);
    /// Returns the innermost module, annotation or name scope around the slice's op, or none if there is no such scope.
    StringId scopeOf(const Profile& profile, SliceId slice) const
    {
        return m_scopes[profile.ops[profile.slices.op[slice]].path];
    }

private:
    void findScopes(const Profile& profile);

    Column<SliceId, Hue> m_hues;
    std::set<Hue> m_huesOfKernels;
    std::set<Hue> m_huesOfHost;
    Column<PathId, StringId> m_scopes;
};

const Colouring& colouringOf(const ProfileIndex& index);

} // namespace opscope
