#include "diagnosis/outcome.h"

#include <re2/re2.h>

#include <algorithm>

namespace opscope {
namespace {

/// Returns `file:function` for `file:line:function`, since any edit may move a function to another line.
std::string withoutLine(std::string frame)
{
    static const RE2 kLine(R"(:\d+:)");
    RE2::Replace(&frame, kLine, ":");
    return frame;
}

} // namespace

std::string_view keyOf(FindingOutcome::State state)
{
    static constexpr auto kKeys = std::to_array<std::string_view>({"gone", "remains", "unchecked"});
    return kKeys[static_cast<std::size_t>(state)];
}

FindingOutcome::State stateOf(const Finding& finding, const Plan& before, const Plan& later)
{
    const auto isSame = [&](const Finding& other) {
        const std::string& frame = finding.place.frame;
        const std::string& otherFrame = other.place.frame;
        // A line that has both another number and another text is another line.
        const std::string& source = finding.place.source;
        if (frame != otherFrame && !source.empty() && !other.place.source.empty() && source != other.place.source)
            return false;
        return other.kind == finding.kind &&
               (frame.empty() || otherFrame.empty() || withoutLine(frame) == withoutLine(otherFrame));
    };
    if (std::ranges::any_of(later.findings, isSame) || later.kindsWithinOthers.contains(finding.kind) ||
        before.kindsWithSameKernels.contains(finding.kind))
        return FindingOutcome::State::Remains;
    const bool isUnchecked =
        std::ranges::find(later.unchecked, finding.kind, &Unchecked::kind) != later.unchecked.end();
    return isUnchecked ? FindingOutcome::State::Unchecked : FindingOutcome::State::Gone;
}

} // namespace opscope
