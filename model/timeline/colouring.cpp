#include "timeline/colouring.h"

namespace opscope {

Colouring::Colouring(const Profile& profile) : m_scopes(profile.paths.size())
{
    const StringId stepMarker = profile.strings->find(kStepMarkerType);
    Column<PathId, bool> isNoScope(profile.paths.size());
    for (const Op& op : profile.ops) {
        if (op.role != OpRole::Annotation || op.type == stepMarker)
            isNoScope[op.path] = true;
    }
    for (const PathId id : profile.paths.ids()) {
        const Path& path = profile.paths[id];
        if (!isNoScope[id])
            m_scopes[id] = path.part;
        else if (path.parent)
            m_scopes[id] = m_scopes[path.parent];
    }
}

StringId Colouring::opKeyOf(const Profile& profile, SliceId slice)
{
    const Op& op = profile.ops[profile.slices.op[slice]];
    const bool goesByName = profile.slices.kind[slice] == SliceKind::Accelerator && op.role != OpRole::Operator &&
                            profile.slices.name[slice];
    return goesByName ? profile.slices.name[slice] : op.type;
}

} // namespace opscope
