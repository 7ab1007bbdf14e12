#include "costs/costed_ops.h"

#include "costs/formulas.h"

namespace opscope {

bool isRedoneInside(const Profile& profile, SliceId outer)
{
    const Slices& slices = profile.slices;
    const std::uint32_t last = profile.lanes[slices.lane[outer]].slices.last;
    // Only the casts of the op's arguments come first, and each takes a few slices.
    constexpr std::uint32_t kMostSlicesBefore = 200;
    for (SliceId inner(outer.index + 1);
         inner.index < std::min(last, outer.index + kMostSlicesBefore) && slices.start[inner] < slices.end(outer);
         ++inner.index) {
        if (slices.parent[inner] == outer && slices.name[inner] == slices.name[outer])
            return profile.detailsOf(inner).signature != profile.detailsOf(outer).signature;
    }
    return false;
}

SliceId costedOpAround(const Profile& profile, SliceId slice, Ticks earliest)
{
    const Slices& slices = profile.slices;
    SliceId outermost;
    for (; slice && slices.start[slice] >= earliest; slice = slices.parent[slice]) {
        if (!profile.hasRole(slice, OpRole::Operator))
            continue;
        const Formula* formula = formulaFor(profile.strings[profile.ops[slices.op[slice]].type]);
        if (formula != nullptr && !(countsFlops(formula->family) && isRedoneInside(profile, slice)))
            outermost = slice;
    }
    return outermost;
}

} // namespace opscope
