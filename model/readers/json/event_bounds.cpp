#include "readers/json/event_bounds.h"

#include "base/json_text.h"
#include "base/text.h"

#include <algorithm>
#include <array>

namespace opscope::json {
namespace {

bool isEventStart(std::string_view text, std::size_t brace)
{
    std::size_t before = brace;
    while (before > 0 && text::isBlank(text[before - 1]))
        --before;
    const char previous = before == 0 ? ',' : text[before - 1];
    const bool startsLine = text::contains(text.substr(before, brace - before), "\n");
    const bool separated = previous == ',' || previous == '}' || (startsLine && previous != ':' && previous != '[');
    return separated && isEventKeyAt(text, skipBlanks(text, brace + 1));
}

} // namespace

bool isEventKeyAt(std::string_view text, std::size_t at)
{
    static constexpr std::array<std::string_view, 14> kKeys{
        R"("ph")",   R"("name")", R"("cat")", R"("pid")", R"("tid")", R"("ts")",   R"("dur")",
        R"("args")", R"("id")",   R"("bp")",  R"("s")",   R"("tts")", R"("tdur")", R"("cname")"};
    return std::any_of(kKeys.begin(), kKeys.end(), [&](std::string_view key) {
        return text.substr(at).starts_with(key) && text.substr(skipBlanks(text, at + key.size())).starts_with(':');
    });
}

std::size_t nextEventStart(std::string_view text, std::size_t at)
{
    do
        at = text.find('{', at + 1);
    while (at != kNowhere && !isEventStart(text, at));
    return at;
}

std::size_t lastEventStart(std::string_view text)
{
    for (std::size_t at = text.rfind('{'); at != kNowhere && at > 0; at = text.rfind('{', at - 1)) {
        if (isEventStart(text, at))
            return at;
    }
    return kNowhere;
}

} // namespace opscope::json
