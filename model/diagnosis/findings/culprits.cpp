#include "diagnosis/findings/culprits.h"

#include "base/regex_list.h"
#include "profile/frames.h"
#include "schedule/blame.h"

namespace opscope {

StackId stackOf(const Inspection& inspection, const Owner& owner)
{
    return stackOf(inspection.profile, inspection.calls, owner);
}

std::vector<StackId> chainHoldingMost(const CallTree& calls, const Column<StackId, double>& totals, double whole)
{
    std::vector<StackId> chain;
    for (const StackId stack : totals.ids()) {
        const StackId caller = chain.empty() ? StackId() : chain.back();
        if (calls.stacks[stack].parent == caller && totals[stack] > whole / 2)
            chain.push_back(stack);
    }
    return chain;
}

FrameId functionOf(const Inspection& inspection, const PieceTest& cause)
{
    return Blame(*inspection.summary.index, inspection.path(), cause, inspection.progress).mainFunction();
}

FrameId callerOfMost(const Inspection& inspection, const std::vector<PieceId>& calls)
{
    std::map<StackId, std::int64_t> byStack;
    for (const PieceId call : calls) {
        if (const Op* op = inspection.opOf(call); op != nullptr && op->stack)
            ++byStack[op->stack];
    }
    std::map<FrameId, std::int64_t> byFrame;
    for (const auto& [stack, count] : byStack)
        byFrame[ownFrame(inspection.profile, stack)] += count;
    if (byFrame.empty())
        return {};
    return std::ranges::max_element(byFrame, {}, [](const auto& entry) { return entry.second; })->first;
}

Link linkToFunction(const Profile& profile, FrameId frame, const Link& otherwise)
{
    if (!frame)
        return otherwise;
    const std::string name = regexFor(labelOf(profile, frame, FrameLabel::Whole));
    return linkToOrder(kCodeView, kWallKey)
        .with([name, isInLibrary = isLibraryFrame(profile, frame)](Options& options) {
            options.startNames = {name};
            if (isInLibrary)
                options.foldLibrary = false;
        });
}

} // namespace opscope
