#include "load/step_marker.h"

#include "base/memo.h"
#include "base/regex_list.h"
#include "base/text.h"
#include "base/unicode.h"
#include "load/pass_order.h"
#include "profile/frames.h"
#include "steps/found_steps.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// A slice goes by every name that a view shows for it.
class MarkerTest {
public:
    MarkerTest(const Profile& profile, const std::string& regex) : m_profile(profile), m_regex({regex}) {}

    bool matches(RunId run)
    {
        const Runs& runs = m_profile.runs;
        if (m_names.get(runs.name[run], [&] { return matchesSliceName(run); }))
            return true;
        const OpId op = runs.kind[run] == RunKind::Cpu ? runs.op[run] : OpId();
        return op && m_ops.get(op, [&] {
            return m_regex.matches(m_profile.strings[m_profile.ops[op].type]) || m_regex.matches(m_profile.name(op));
        });
    }

private:
    bool matchesSliceName(RunId run) const
    {
        constexpr std::string_view kModulePrefix = "nn.Module: ";
        const std::string_view name = m_profile.strings[m_profile.runs.name[run]];
        if (m_regex.matches(name) ||
            (name.starts_with(kModulePrefix) && m_regex.matches(name.substr(kModulePrefix.size()))))
            return true;
        const FrameId frame = m_profile.frameOf(run);
        return frame && (m_regex.matches(m_profile.strings[m_profile.frames[frame].function]) ||
                         m_regex.matches(labelOf(m_profile, frame, FrameLabel::Whole)));
    }

    const Profile& m_profile;
    RegexList m_regex;
    Memo<StringId, bool> m_names;
    Memo<OpId, bool> m_ops;
};

struct Matches {
    std::vector<RunId> userCode;
    std::vector<RunId> otherOnHost;
    /// For a kernel, its launch if that was recorded.
    std::vector<RunId> ofKernels;
};

Matches findMatches(const Profile& profile, const std::string& regex, const Progress& progress)
{
    const Runs& runs = profile.runs;
    MarkerTest test(profile, regex);
    Matches matches;
    for (const RunId run : runs.ids()) {
        progress.check();
        if (!runs.name[run] || !test.matches(run))
            continue;
        if (runs.kind[run] == RunKind::PythonFrame || profile.hasRole(run, OpRole::Annotation))
            matches.userCode.push_back(run);
        else if (runs.kind[run] == RunKind::Accelerator)
            matches.ofKernels.push_back(runs.launcher[run] ? runs.launcher[run] : run);
        else if (profile.deviceOf(run).role == DeviceRole::Host)
            matches.otherOnHost.push_back(run);
    }
    std::sort(matches.ofKernels.begin(), matches.ofKernels.end());
    return matches;
}

} // namespace

IndexPtr withStepMarker(const ProfileIndex& index, const std::string& regex, const Progress& progress)
{
    const Profile& original = index.profile();
    requireWholeRecording(original);
    if (original.mean == Mean::PerOp)
        throw UsageError("-step_marker needs a trace; the steps of a tfprof recording are its runs");
    const Matches matches = findMatches(original, regex, progress);
    const bool isUserCode = !matches.userCode.empty();
    const std::vector<RunId>& others = matches.otherOnHost.empty() ? matches.ofKernels : matches.otherOnHost;
    if (!isUserCode && others.empty())
        throw UsageError(
            fmt::format("-step_marker '{}' matches no annotation, function, op or kernel", unicode::printable(regex)));

    // An op or a kernel is too short to be a step, so it marks where each one starts.
    auto profile = std::make_shared<Profile>(original);
    progress.check();
    replaceSteps(*profile, outermostOnOneThread(original, isUserCode ? matches.userCode : others),
                 isUserCode ? StepShape::Around : StepShape::Opening,
                 {StepSource::Kind::Chosen, fmt::format("the step marker {}", regex), regex});
    completeSteps(*profile, progress);
    return std::make_shared<const ProfileIndex>(std::move(profile));
}

} // namespace opscope
