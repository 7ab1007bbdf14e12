#include "timeline/colouring.h"

#include "measures/kernels.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {
namespace {

Hue hueOfHostSlice(const Profile& profile, SliceId slice)
{
    if (const FrameId frame = profile.frameOf(slice))
        return profile.frames[frame].isLibrary ? Hue::Structure : Hue::Python;
    if (!profile.slices.isSummed(slice))
        return Hue::Structure;
    switch (profile.slices.work[slice]) {
    case WorkKind::Collective:
        return Hue::Communication;
    case WorkKind::Copy:
        return Hue::Copy;
    case WorkKind::Wait:
        return Hue::Waiting;
    case WorkKind::Input:
        return Hue::Input;
    case WorkKind::Launch:
    case WorkKind::Allocation:
    case WorkKind::Dispatch:
    case WorkKind::Loading:
        return Hue::Launching;
    default:
        return profile.hasRole(slice, OpRole::Annotation) ? Hue::Structure : Hue::HostCompute;
    }
}

} // namespace

Colouring::Colouring(const Profile& profile) : m_hues(profile.slices.size()), m_scopes(profile.paths.size())
{
    const Slices& slices = profile.slices;
    absl::flat_hash_map<std::tuple<StringId, StringId, WorkKind>, Hue> huesOfAlike;
    for (const SliceId slice : slices.ids()) {
        if (slices.kind[slice] != SliceKind::Accelerator) {
            m_hues[slice] = hueOfHostSlice(profile, slice);
            m_huesOfHost.insert(m_hues[slice]);
            continue;
        }
        const auto [entry, isNew] = huesOfAlike.try_emplace(
            {profile.kernelNameOf(slice), profile.ops[slices.op[slice]].type, slices.work[slice]});
        if (isNew) {
            entry->second = hueOfKernelClass(kernelClassOf(profile, slice));
            m_huesOfKernels.insert(entry->second);
        }
        m_hues[slice] = entry->second;
    }
    findScopes(profile);
}

const Colouring& colouringOf(const ProfileIndex& index)
{
    return index.cached<Colouring>([&] { return Colouring(index.profile()); });
}

void Colouring::findScopes(const Profile& profile)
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
