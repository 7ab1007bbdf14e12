#include "diagnosis/findings/blame.h"

#include "base/regex_list.h"
#include "profile/frames.h"

#include <fmt/format.h>

#include <numeric>

namespace opscope {

StackId stackOf(const Inspection& inspection, const Owner& owner)
{
    if (owner.frame)
        return inspection.calls.stackOf(owner.frame);
    return owner.run ? inspection.profile.codeStack(inspection.profile.runs.op[owner.run]) : StackId();
}

Column<StackId, double> withCallees(const CallTree& calls, Column<StackId, double> own)
{
    // A stack comes after its caller, so going backwards completes each total before it is passed up.
    for (StackId stack(own.size() - 1); stack; --stack.index) {
        if (const StackId caller = calls.stacks[stack].parent)
            own[caller] += own[stack];
    }
    return own;
}

Column<StackId, double> ownWallMicros(const Inspection& inspection, const PieceTest& test)
{
    inspection.progress.check();
    Column<StackId, double> micros(inspection.calls.stacks.size());
    for (const Inspection::OnPath& step : inspection.path()) {
        const StackId stack = test(step.piece) ? stackOf(inspection, inspection.ownerOf(step.piece)) : StackId();
        if (stack)
            micros[stack] += step.micros;
    }
    return micros;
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
    const Profile& profile = inspection.profile;
    const CallTree& calls = inspection.calls;
    const Column<StackId, double> own = ownWallMicros(inspection, cause);
    const Column<StackId, double> ofCause = withCallees(calls, own);
    const Column<StackId, double> ofAll = withCallees(calls, ownWallMicros(inspection, [](PieceId) { return true; }));

    FrameId outermostPure;
    FrameId innermostOfUser;
    FrameId innermost;
    for (const StackId stack : chainHoldingMost(calls, ofCause, std::accumulate(own.begin(), own.end(), 0.0))) {
        const FrameId frame = calls.stacks[stack].frame;
        // A function mode wraps every single op, so its frame says nothing about where the op is called.
        if (!profile.frames[frame].file || profile.strings[profile.frames[frame].function] == "__torch_function__")
            continue;
        const bool isPure = ofCause[stack] >= kAllOfItsTime * ofAll[stack];
        const bool isUsers = !isLibraryFrame(profile, frame);
        if (isPure && isUsers)
            return frame;
        if (isPure && !outermostPure)
            outermostPure = frame;
        if (isUsers)
            innermostOfUser = frame;
        innermost = frame;
    }
    if (outermostPure)
        return outermostPure;
    return innermostOfUser ? innermostOfUser : innermost;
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

std::string frameLabel(const Profile& profile, FrameId frame)
{
    if (!frame)
        return {};
    const std::string place = placeOf(profile, frame);
    const std::string_view function = profile.strings[profile.frames[frame].function];
    return fmt::format("{}{}{}", place, place.empty() || function.empty() ? "" : ":", function);
}

Link linkToFunction(const Profile& profile, FrameId frame, const Link& otherwise)
{
    if (!frame)
        return otherwise;
    Link link{&kCodeView,
              {"-order_by", std::string(kWallKey), "-start_name_regexes",
               regexFor(labelOf(profile, frame, FrameLabel::Whole))}};
    if (isLibraryFrame(profile, frame))
        link.words.insert(link.words.end(), {"-fold_library", "false"});
    return link;
}

} // namespace opscope
