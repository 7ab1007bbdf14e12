#include "timeline/slice_labels.h"

#include "passes/short_names.h"
#include "profile/frame_name.h"
#include "profile/frames.h"

#include <fmt/format.h>

namespace opscope {

std::string shortLabelOf(const Profile& profile, SliceId slice)
{
    if (!profile.slices.name[slice])
        return profile.name(slice);
    const std::string_view name = profile.strings[profile.slices.name[slice]];
    if (profile.slices.kind[slice] == SliceKind::Accelerator)
        return shortKernelName(name);
    if (const FrameId id = profile.frameOf(slice); id && profile.frames[id].file) {
        const Frame& frame = profile.frames[id];
        return fmt::format("{}  ({})", profile.strings[frame.source ? frame.source : frame.function],
                           placeOf(profile, id));
    }
    return std::string(name.starts_with(kModulePrefix) ? name.substr(kModulePrefix.size()) : name);
}

} // namespace opscope
