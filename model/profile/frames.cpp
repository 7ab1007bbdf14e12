#include "profile/frames.h"

#include "base/regex_list.h"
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

FrameId frameLabelled(const Profile& profile, std::string_view label)
{
    FrameId found;
    for (const FrameId frame : label.empty() ? IdRange<FrameId>() : profile.frames.ids()) {
        if ((!found || profile.frames[frame].source) && frameLabel(profile, frame) == label)
            found = frame;
        if (found && profile.frames[found].source)
            break;
    }
    return found;
}

std::string regexForRowsOf(const Profile& profile, FrameId frame)
{
    const Frame& function = profile.frames[frame];
    const auto isNamesake = [&](const Frame& other) {
        return other.function == function.function &&
               text::baseName(profile.strings[other.file]) == text::baseName(profile.strings[function.file]);
    };
    // A file may have many functions of one name, such as `forward`. Each has the lines up to the next.
    std::int32_t firstLine = 0;
    std::int32_t endLine = std::numeric_limits<std::int32_t>::max();
    for (const Frame& other : profile.frames) {
        if (other.isLine || !isNamesake(other))
            continue;
        if (other.line < function.line)
            firstLine = function.line;
        else if (other.line > function.line)
            endLine = std::min(endLine, other.line);
    }
    std::string regex = regexFor(labelOf(profile, frame, FrameLabel::Whole));
    for (const FrameId id : function.isLine ? IdRange<FrameId>() : profile.frames.ids()) {
        const Frame& line = profile.frames[id];
        if (line.isLine && isNamesake(line) && line.line >= firstLine && line.line < endLine)
            regex += "|" + regexFor(labelOf(profile, id, FrameLabel::Whole));
    }
    return regex;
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
