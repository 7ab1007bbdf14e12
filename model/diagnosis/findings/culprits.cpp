#include "diagnosis/findings/culprits.h"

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

CodePlace placeOf(const Profile& profile, const Blame& blame, StackId stack)
{
    const std::string function = frameLabel(profile, blame.functionOf(stack));
    const FrameId caller = blame.ownCallerOf(stack);
    return caller ? CodePlace{frameLabel(profile, caller), function} : CodePlace{function};
}

CodePlace placeOf(const Inspection& inspection, const PieceTest& cause)
{
    const Blame blame(*inspection.summary.index, inspection.path(), cause, inspection.progress);
    return placeOf(inspection.profile, blame, blame.mainStack());
}

FrameId ownFunctionOf(const Inspection& inspection, StackId stack)
{
    return ownFrame(inspection.profile, inspection.calls.stacks, stack);
}

FrameId functionAround(const Inspection& inspection, const PieceTest& cause)
{
    constexpr double kNearlyAll = 0.9;
    std::map<StackId, double> micros;
    double whole = 0;
    for (const OnPath& step : inspection.path()) {
        if (const StackId stack = cause(step.piece) ? stackOf(inspection, inspection.ownerOf(step.piece)) : StackId()) {
            micros[stack] += step.micros;
            whole += step.micros;
        }
    }
    return ownFunctionOf(inspection, stackHoldingMost(inspection.calls, std::move(micros), 2 * kNearlyAll * whole));
}

CodePlace callerOfMost(const Inspection& inspection, const std::vector<PieceId>& calls)
{
    std::map<StackId, std::int64_t> byStack;
    for (const PieceId call : calls) {
        if (const StackId stack = stackOf(inspection, inspection.ownerOf(call)))
            ++byStack[stack];
    }
    std::map<FrameId, std::int64_t> byFrame;
    for (const auto& [stack, count] : byStack)
        byFrame[ownFunctionOf(inspection, stack)] += count;
    if (byFrame.empty())
        return {};
    const auto most = std::ranges::max_element(byFrame, {}, [](const auto& entry) { return entry.second; });
    return {frameLabel(inspection.profile, most->first)};
}

Link linkToFunction(const Profile& profile, FrameId frame, const Link& otherwise)
{
    if (!frame)
        return otherwise;
    const std::string name = regexForRowsOf(profile, frame);
    return linkToOrder(kCodeView, kWallKey)
        .with([name, isInLibrary = profile.frames[frame].isLibrary](Options& options) {
            options.startNames = {name};
            if (isInLibrary)
                options.foldLibrary = false;
        });
}

} // namespace opscope
