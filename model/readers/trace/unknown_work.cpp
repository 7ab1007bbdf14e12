#include "readers/trace/unknown_work.h"

#include "base/unicode.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace opscope {

bool namesAccelerator(std::string_view processName)
{
    static const RE2 kName(
        R"((?i)(^|[^a-z])([gnxhti]pu|mlu|gcu|dcu|musa|device|accelerator)[ :_#-]*(\d+\b|$)| hardware$)");
    static const RE2 kHost(R"((?i)cpu|host|python|rank|worker)");
    return RE2::PartialMatch(processName, kName) && !RE2::PartialMatch(processName, kHost);
}

void markUnknownWork(Events& events, SliceId slice)
{
    constexpr std::size_t kMostCharacters = 60;
    events.builder.setDetails(slice, {.statedWork = WorkKind::Compute});
    const std::string_view category = events.builder[events.category(slice)];
    const std::string what =
        category.empty()
            ? fmt::format("on '{}'", unicode::shortened(events.processName(events.slices.lane[slice]), kMostCharacters))
            : fmt::format("of the unknown category '{}'", unicode::shortened(category, kMostCharacters));
    events.builder.notes().add(fmt::format(
        "a slice {} may be an accelerator's work; it is not summed as that, and its time gets no advice", what));
}

} // namespace opscope
