#include "base/text.h"
#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/spans.h"
#include "profile/frames.h"
#include "schedule/blame.h"

#include "diagnosis/findings/plan_so_far.h"

#include <fmt/format.h>

namespace opscope {
namespace {

constexpr std::size_t kMostFindings = 3;
/// Python between two launches takes far less than this. Python that runs longer without a break is work of its own.
constexpr double kLongSegmentMicros = 1000;

/// A suspect is a function whose Python code may hold up the step. Without stacks, it is an annotation instead.
struct Suspect {
    /// The function that the rule of blame names.
    FrameId frame;
    /// The user's function that calls `frame`, if that is a library's.
    FrameId ownCaller;
    /// The function whose time is added up. It differs from `frame` where a library calls the user's code or the user's
    /// code calls a library, and decides how much time is worth a finding.
    FrameId measured;
    StringId annotation;
    /// The suspect also does other work, such as launching kernels, so only its long segments of Python count.
    bool isMixed = false;

    bool operator<(const Suspect& other) const
    {
        return std::tie(frame, ownCaller, measured, annotation, isMixed) <
               std::tie(other.frame, other.ownCaller, other.measured, other.annotation, other.isMixed);
    }
    bool operator==(const Suspect&) const = default;
};

/// Says whether the user can do nothing about a function's time. The profiler's own functions cost nothing once the
/// profiler is off, and neither the backward pass nor the wait for a result is Python code, although a Python function
/// calls them.
bool isBeyondChange(const Profile& profile, FrameId frame)
{
    const std::string_view file = profile.strings[profile.frames[frame].file];
    const std::string_view function = profile.strings[profile.frames[frame].function];
    return text::contains(file, "torch/profiler/") || text::contains(file, "torch/autograd/") ||
           function == "backward" || text::contains(function, "block_until_ready");
}

class Suspects {
public:
    explicit Suspects(const PlanSoFar& inspection)
        : m_inspection(inspection), m_profile(inspection.profile), m_calls(inspection.calls),
          m_blame(blameForHostCode(*inspection.summary.index, inspection.path(), inspection.progress))
    {
    }

    std::optional<Suspect> of(PieceId piece) const
    {
        const Owner& owner = m_inspection.ownerOf(piece);
        if (!m_inspection.graph.resourceOf(piece).isThread() || owner.activity == Activity::Input)
            return std::nullopt;
        StackId stack = stackOf(m_inspection, owner);
        const FrameId charged = m_blame.functionOf(stack);
        const FrameId ownCaller = m_blame.ownCallerOf(stack);
        if (const FrameId pure = m_blame.outermostPure(stack))
            return Suspect{.frame = charged, .ownCaller = ownCaller, .measured = pure};

        const bool isLong = m_profile.micros(m_inspection.graph.pieces[piece].time.length()) >= kLongSegmentMicros;
        const bool isInRangeOfOtherLanguage = !m_profile.runsPython && owner.activity == Activity::HostCompute &&
                                              m_profile.hasRole(owner.slice, OpRole::Annotation);
        if (!isLong || !(owner.isPython() || isInRangeOfOtherLanguage))
            return std::nullopt;
        if (!owner.frame)
            return owner.slice ? std::optional(Suspect{.annotation = m_inspection.opOf(piece)->type, .isMixed = true})
                               : std::nullopt;
        // A built-in's time is that of the function which calls it.
        while (stack && !m_profile.frames[m_calls.stacks[stack].frame].file)
            stack = m_calls.stacks[stack].parent;
        if (!charged)
            return std::nullopt;
        return Suspect{
            .frame = charged, .ownCaller = ownCaller, .measured = m_calls.stacks[stack].frame, .isMixed = true};
    }

private:
    const PlanSoFar& m_inspection;
    const Profile& m_profile;
    const CallTree& m_calls;
    Blame m_blame;
};

/// Says whether most of the suspect's time is one slow call among many quick ones. That is a pause, such as for the
/// garbage collector or the operating system, and changing the function would not remove it.
bool isOnePause(const PlanSoFar& inspection, const Suspect& suspect, const PieceTest& isInside)
{
    constexpr std::size_t kFewestCalls = 5;
    const Profile& profile = inspection.profile;
    const Slices& slices = profile.slices;
    std::vector<SliceId> calls;
    for (const SliceId slice : slices.ids()) {
        if (suspect.measured ? profile.frameOf(slice) == suspect.measured
                             : slices.kind[slice] == SliceKind::Cpu && inspection.typeOf(slice) == suspect.annotation)
            calls.push_back(slice);
    }
    if (calls.size() < kFewestCalls)
        return false;
    const Spans longest(inspection,
                        std::vector{std::ranges::max(calls, {}, [&](SliceId call) { return slices.duration[call]; })});
    constexpr double kNearlyAll = 0.8;
    return inspection.wallMicrosOf([&](PieceId piece) { return longest.holds(piece) && isInside(piece); }) >
           kNearlyAll * inspection.wallMicrosOf(isInside);
}

std::string subjectOfEvidence(const Profile& profile, const Suspect& suspect)
{
    if (!suspect.isMixed)
        return "It takes";
    if (suspect.measured == suspect.frame)
        return "Long stretches of its own code take";
    return fmt::format("It calls {}, where long stretches of Python take", frameLabel(profile, suspect.measured));
}

Finding findingFor(const PlanSoFar& inspection, const Suspect& suspect, double micros, const PieceTest& isInside)
{
    const Profile& profile = inspection.profile;
    const bool hasAccelerator = !inspection.accelerators.empty();
    const std::string_view name =
        profile.strings[suspect.frame ? profile.frames[suspect.frame].function : suspect.annotation];
    std::string_view advice =
        hasAccelerator
            ? "Move it to a loader's worker or to the accelerator, do it less often, or do it while kernels are queued."
            : "Vectorise it, do it less often, or move it to another process.";
    const PieceTest isWaiting = [&](PieceId piece) {
        return inspection.ownerOf(piece).activity == Activity::Waiting && isInside(piece);
    };
    if (inspection.wallMicrosOf(isWaiting) > micros / 2)
        advice = "It mostly sleeps or waits. Wait less, or on another thread, or speed up what it waits for.";
    if (!suspect.frame && profile.runsPython)
        advice = "Record with with_stack=True to see which function this is.";
    const std::string function = frameLabel(profile, suspect.frame);
    Remedy remedy = inspection.removing(isInside);
    remedy.explains = isInside;
    return {
        .kind = profile.runsPython ? "python_code" : "host_code",
        .title = fmt::format(fmt::runtime(hasAccelerator ? "{} code in {} keeps the accelerator waiting"
                                                         : "{} code in {} holds up the step"),
                             profile.runsPython ? "Python" : "Host", name),
        .evidence = fmt::format("{} {}.", subjectOfEvidence(profile, suspect), inspection.describeWallTime(micros)),
        .advice = std::string(advice),
        .place = suspect.ownCaller ? CodePlace{frameLabel(profile, suspect.ownCaller), function} : CodePlace{function},
        .link =
            suspect.frame ? linkToFunction(profile, suspect.frame, {}) : inspection.linkToTypes({suspect.annotation}),
        .remedy = remedy,
    };
}

} // namespace

std::vector<Finding> findPythonCode(const PlanSoFar& inspection)
{
    struct Owned {
        double micros = 0;
        double explainedMicros = 0;
    };
    if (!inspection.profile.runsPython && inspection.accelerators.empty())
        return {};
    const auto suspects = std::make_shared<const Suspects>(inspection);
    std::map<Suspect, Owned> owned;
    for (const OnPath& step : inspection.path()) {
        if (const std::optional<Suspect> suspect = suspects->of(step.piece)) {
            Owned& sum = owned[*suspect];
            sum.micros += step.micros;
            sum.explainedMicros += inspection.isExplained(step.piece) ? step.micros : 0;
        }
    }
    std::vector<std::pair<Suspect, Owned>> ranked(owned.begin(), owned.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second.micros; });

    std::vector<Finding> findings;
    for (const auto& [suspect, sum] : ranked) {
        if (findings.size() == kMostFindings || inspection.shareOfStep(sum.micros) < kLeastSaving)
            break;
        // Every program spends some time in its libraries, and the user cannot change those.
        const bool isUsers = suspect.measured && !inspection.profile.frames[suspect.measured].isLibrary;
        const bool isUsual = !isUsers && inspection.shareOfStep(sum.micros) < kNotableShare;
        if (isUsual || sum.explainedMicros > sum.micros / 2 ||
            (suspect.measured && isBeyondChange(inspection.profile, suspect.measured)))
            continue;
        const PieceTest isInside = [suspects, wanted = suspect](PieceId piece) {
            return suspects->of(piece) == wanted;
        };
        if (!isOnePause(inspection, suspect, isInside))
            findings.push_back(findingFor(inspection, suspect, sum.micros, isInside));
    }
    return findings;
}

} // namespace opscope
