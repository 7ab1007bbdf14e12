#include "load/step_marker.h"

#include "base/memo.h"
#include "base/regex_list.h"
#include "base/text.h"
#include "base/unicode.h"
#include "load/pass_order.h"
#include "profile/frame_name.h"
#include "profile/frames.h"
#include "steps/found_steps.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// Tests slices against the marker's regex. A slice matches by any name that a view shows for it.
class MarkerTest {
public:
    MarkerTest(const Profile& profile, const std::string& regex) : m_profile(profile), m_regex({regex}) {}

    bool matches(SliceId slice)
    {
        const Slices& slices = m_profile.slices;
        if (m_names.get(slices.name[slice], [&] { return matchesSliceName(slice); }))
            return true;
        const OpId op = slices.kind[slice] == SliceKind::Cpu ? slices.op[slice] : OpId();
        return op && m_ops.get(op, [&] {
            return m_regex.matches(m_profile.strings[m_profile.ops[op].type]) || m_regex.matches(m_profile.name(op));
        });
    }

private:
    bool matchesSliceName(SliceId slice) const
    {
        const std::string_view name = m_profile.strings[m_profile.slices.name[slice]];
        if (m_regex.matches(name) ||
            (name.starts_with(kModulePrefix) && m_regex.matches(name.substr(kModulePrefix.size()))))
            return true;
        const FrameId frame = m_profile.frameOf(slice);
        return frame && (m_regex.matches(m_profile.strings[m_profile.frames[frame].function]) ||
                         m_regex.matches(labelOf(m_profile, frame, FrameLabel::Whole)));
    }

    const Profile& m_profile;
    RegexList m_regex;
    Memo<StringId, bool> m_names;
    Memo<OpId, bool> m_ops;
};

struct Matches {
    std::vector<SliceId> userCode;
    std::vector<SliceId> otherOnHost;
    /// For each kernel that matches, its launch if that was recorded, or else the kernel itself.
    std::vector<SliceId> ofKernels;
};

Matches findMatches(const Profile& profile, const std::string& regex, const Progress& progress)
{
    const Slices& slices = profile.slices;
    MarkerTest test(profile, regex);
    Matches matches;
    for (const SliceId slice : slices.ids()) {
        progress.check();
        if (!slices.name[slice] || !test.matches(slice))
            continue;
        if (slices.kind[slice] == SliceKind::PythonFrame || profile.hasRole(slice, OpRole::Annotation))
            matches.userCode.push_back(slice);
        else if (slices.kind[slice] == SliceKind::Accelerator)
            matches.ofKernels.push_back(slices.launcher[slice] ? slices.launcher[slice] : slice);
        else if (profile.deviceOf(slice).role == DeviceRole::Host)
            matches.otherOnHost.push_back(slice);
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
    const std::vector<SliceId>& others = matches.otherOnHost.empty() ? matches.ofKernels : matches.otherOnHost;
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
