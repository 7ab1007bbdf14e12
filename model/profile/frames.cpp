#include "profile/frames.h"

#include "base/text.h"
#include "base/unicode.h"

#include <fmt/format.h>

namespace opscope {

std::string placeOf(const Profile& profile, FrameId frame)
{
    const Frame& data = profile.frames[frame];
    return data.file || data.line != 0 ? fmt::format("{}:{}", text::baseName(profile.strings[data.file]), data.line)
                                       : "";
}

std::string labelOf(const Profile& profile, FrameId frame, FrameLabel kind)
{
    constexpr std::size_t kCutFrom = 20;
    constexpr std::size_t kKept = 17;
    std::string label = placeOf(profile, frame);
    const auto append = [&](std::string_view part) {
        if (part.empty())
            return;
        label += label.empty() ? "" : ":";
        if (kind == FrameLabel::WithoutSource && part.size() >= kCutFrom)
            label.append(unicode::firstBytes(part, kKept)).append("...");
        else if (kind == FrameLabel::Shortened && unicode::characterCount(part) >= kCutFrom)
            label += unicode::shortened(std::string(part) + ".", kCutFrom);
        else
            label += part;
    };
    const std::string_view function = profile.strings[profile.frames[frame].function];
    // A built-in has nothing but its name to tell it from others.
    if (label.empty())
        return function.empty() ? "?" : std::string(function);
    append(function);
    if (kind != FrameLabel::WithoutSource)
        append(profile.strings[profile.frames[frame].source]);
    return label;
}

FrameId ownFrame(const Profile& profile, const Column<StackId, Stack>& stacks, StackId stack)
{
    for (StackId at = stack; at; at = stacks[at].parent) {
        if (!profile.frames[stacks[at].frame].isLibrary)
            return stacks[at].frame;
    }
    return stack ? stacks[stack].frame : FrameId();
}

std::string frameLabel(const Profile& profile, FrameId frame)
{
    if (!frame)
        return {};
    const std::string place = placeOf(profile, frame);
    const std::string_view function = profile.strings[profile.frames[frame].function];
    return fmt::format("{}{}{}", place, place.empty() || function.empty() ? "" : ":", function);
}

} // namespace opscope
