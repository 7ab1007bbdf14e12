#include "profile/frames.h"

#include "base/text.h"
#include "base/unicode.h"

#include <fmt/format.h>
#include <re2/re2.h>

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

bool isLibraryFile(std::string_view file)
{
    // PyTorch's paths start at the package's name, and TensorFlow 2 keeps only base names. Neither shows where the file
    // is installed, so the known packages and files are listed.
    static const RE2 kLibrary(
        R"((site|dist)-packages[/\\]|[/\\][Ll]ib(64)?[/\\]python\d|^<(frozen|built-in|string)|(^|/)tensorflow/(python|contrib)/)"
        R"(|^(torch|torchvision|torchaudio|tensorflow|keras|jax|jaxlib|flax|numpy|transformers|triton|PIL)/)"
        R"(|^(collections|concurrent|importlib|logging|multiprocessing|asyncio|json|re)/)"
        R"(|^(typing|contextlib|threading|functools|runpy|abc|enum|queue|copy|weakref|inspect|selectors|warnings)"
        R"(|dataclasses|_weakrefset|_collections_abc|traceback_utils|polymorphic_function|tracing_compilation)"
        R"(|function_cache|function_type|type_dispatch)"
        R"(|concrete_function|atomic_function|execute|context|gen_\w+_ops|pjit|traceback_util|source_info_util)\.py$)");
    return file.empty() || RE2::PartialMatch(file, kLibrary);
}

bool isLibraryFrame(const Profile& profile, FrameId frame)
{
    return isLibraryFile(profile.strings[profile.frames[frame].file]);
}

FrameId ownFrame(const Profile& profile, StackId stack)
{
    for (StackId at = stack; at; at = profile.stacks[at].parent) {
        if (!isLibraryFrame(profile, profile.stacks[at].frame))
            return profile.stacks[at].frame;
    }
    return stack ? profile.stacks[stack].frame : FrameId();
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
