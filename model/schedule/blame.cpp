#include "schedule/blame.h"

#include "profile/frames.h"

namespace opscope {
namespace {

/// A function is pure if at least this share of its wall time is of one cause.
constexpr double kAllOfItsTime = 0.98;

/// Says whether time may be charged to the frame. A built-in has no source line to go to. A PyTorch function mode wraps
/// every single op, and `_call_impl` every module, so their frames say nothing about where the work is.
bool mayBeCharged(const Profile& profile, FrameId frame)
{
    const std::string_view function = profile.strings[profile.frames[frame].function];
    return profile.frames[frame].file && function != "__torch_function__" && !function.ends_with("_call_impl");
}

/// Returns a value for each stack, which is above 0 if the stack or one of its callees starts or awaits an
/// accelerator's work, or allocates its memory.
Column<StackId, double> usesOfAccelerator(const Profile& profile, const CallTree& calls)
{
    const Slices& slices = profile.slices;
    Column<StackId, double> uses(calls.stacks.size());
    for (const SliceId slice : uses.empty() ? IdRange<SliceId>() : slices.ids()) {
        const bool asksDriver =
            slices.work[slice] == WorkKind::Allocation && profile.hasRole(slice, OpRole::RuntimeCall);
        const bool usesDevice =
            slices.kind[slice] == SliceKind::Accelerator || slices.work[slice] == WorkKind::Wait || asksDriver;
        if (const StackId stack = usesDevice ? profile.codeStack(slices.op[slice]) : StackId())
            uses[stack] = 1;
    }
    return calls.withCallees(std::move(uses));
}

/// Returns for each function the line that has most of `micros`. A frame that has no lines gets itself.
Column<FrameId, FrameId> heaviestLines(const Profile& profile, const CallTree& calls,
                                       const Column<StackId, double>& micros)
{
    std::map<std::pair<FrameId, FrameId>, double> microsOfLines;
    for (const StackId stack : calls.stacks.ids()) {
        const auto [function, frame] = calls.stacks[stack];
        if (function && profile.frames[frame].isLine)
            microsOfLines[{calls.stacks[function].frame, frame}] += micros[stack];
    }
    Column<FrameId, FrameId> lines;
    for (const FrameId frame : profile.frames.ids())
        lines.push_back(frame);
    Column<FrameId, double> mostMicros(lines.size());
    for (const auto& [frames, sum] : microsOfLines) {
        const auto [function, line] = frames;
        if (sum > mostMicros[function]) {
            mostMicros[function] = sum;
            lines[function] = line;
        }
    }
    return lines;
}

} // namespace

Blame::Blame(const ProfileIndex& index, std::span<const OnPath> path, const PieceTest& cause, const Progress& progress,
             const Column<StackId, double>& impure)
{
    const Profile& profile = index.profile();
    const CallTree& calls = callTreeOf(index, progress);
    const DependencyGraph& graph = dependenciesOf(index, progress);
    if (calls.stacks.empty())
        return;

    Column<StackId, double> ofCause(calls.stacks.size());
    Column<StackId, double> ofAll(calls.stacks.size());
    double wholeCause = 0;
    for (const OnPath& onPath : path) {
        progress.check();
        const StackId stack = stackOf(profile, calls, graph.pieces[onPath.piece].owner);
        if (!stack)
            continue;
        ofAll[stack] += onPath.micros;
        if (cause(onPath.piece)) {
            ofCause[stack] += onPath.micros;
            wholeCause += onPath.micros;
        }
    }
    ofCause = calls.withCallees(std::move(ofCause));
    ofAll = calls.withCallees(std::move(ofAll));

    const Column<FrameId, FrameId> lineToName = heaviestLines(profile, calls, ofCause);

    // A stack comes after its caller, so each one can start from its caller's answer.
    for (const StackId stack : calls.stacks.ids()) {
        const auto [caller, frame] = calls.stacks[stack];
        Charge charge = caller ? m_charges[caller] : Charge();
        if (mayBeCharged(profile, frame)) {
            const bool isUsers = !profile.frames[frame].isLibrary;
            // A script's top level is no function that could be changed as a whole.
            const bool isLine = profile.frames[frame].isLine;
            const bool isAllCause = (isLine || profile.strings[profile.frames[frame].function] != "<module>") &&
                                    ofCause[stack] > 0 && ofCause[stack] >= kAllOfItsTime * ofAll[stack] &&
                                    (impure.empty() || impure[stack] == 0);
            Rule asPure = isUsers ? Rule::PureOfUser : Rule::PureInLibrary;
            if (isLine)
                asPure = Rule::PureLine;
            const Rule asInnermost = isUsers ? Rule::InnermostOfUser : Rule::Innermost;
            const bool isInOwnCode = charge.rule == Rule::InnermostOfUser || charge.rule == Rule::PureLine;
            const FrameId ownCaller = !isUsers && isInOwnCode ? charge.function : FrameId();
            const FrameId outerFunction = charge.rule == Rule::PureLine ? FrameId() : charge.outermostPure;
            if (isAllCause && asPure < charge.rule)
                charge = {lineToName[frame], asPure, outerFunction ? outerFunction : frame, ownCaller};
            else if (asInnermost <= charge.rule)
                charge = {frame, asInnermost};
        }
        m_charges.push_back(charge);
        if (ofCause[stack] > wholeCause / 2)
            m_mainStack = stack;
    }
}

Blame blameForInput(const ProfileIndex& index, std::span<const OnPath> path, const Progress& progress)
{
    const DependencyGraph& graph = dependenciesOf(index, progress);
    return {index, path, [&](PieceId piece) { return graph.pieces[piece].owner.activity == Activity::Input; },
            progress};
}

Blame blameForHostCode(const ProfileIndex& index, std::span<const OnPath> path, const Progress& progress)
{
    const DependencyGraph& graph = dependenciesOf(index, progress);
    const auto isHostCode = [&](PieceId piece) {
        const Owner& owner = graph.pieces[piece].owner;
        const Resource& resource = graph.resourceOf(piece);
        const bool isOp =
            owner.slice && (owner.activity == Activity::HostCompute || owner.activity == Activity::Launching);
        return resource.isThread() && (owner.isPython() || (isOp && graph.ranks[resource.rank].hasAcceleratorWork));
    };
    return {index, path, isHostCode, progress, usesOfAccelerator(index.profile(), callTreeOf(index, progress))};
}

StackId stackOf(const Profile& profile, const CallTree& calls, const Owner& owner)
{
    if (owner.frame)
        return calls.stackOf(owner.frame);
    return owner.slice ? profile.codeStack(profile.slices.op[owner.slice]) : StackId();
}

StackId stackHoldingMost(const CallTree& calls, std::map<StackId, double> own, double whole)
{
    // A stack comes after its caller, so the last one has been given the times of all that it calls.
    while (!own.empty()) {
        const auto last = own.extract(std::prev(own.end()));
        if (last.mapped() > whole / 2)
            return last.key();
        if (const StackId caller = calls.stacks[last.key()].parent)
            own[caller] += last.mapped();
    }
    return {};
}

} // namespace opscope
