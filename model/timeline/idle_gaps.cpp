#include "timeline/idle_gaps.h"

#include "base/text.h"
#include "base/unicode.h"
#include "profile/frames.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// Returns the host's op that the gap waits for. It is none if that op is only a step's marker, or itself waits.
SliceId awaitedOpOf(const Profile& profile, const ExplainedGap& gap)
{
    const SliceId slice = gap.hostSlice;
    const bool isWork = slice && profile.strings[profile.ops[profile.slices.op[slice]].type] != kStepMarkerType &&
                        profile.slices.work[slice] != WorkKind::Wait;
    return isWork ? slice : SliceId();
}

bool liesMostlyIn(const Slices& slices, SliceId slice, Interval time)
{
    const Ticks shared = overlapOf({slices.start[slice], slices.end(slice)}, time).length();
    return 2 * shared > std::max(slices.duration[slice], time.length() / 2);
}

std::vector<SliceId> culpritsOf(const Profile& profile, std::span<const ExplainedGap> longGaps)
{
    std::vector<SliceId> culprits;
    std::map<FrameId, Intervals> gapsOfFrame;
    for (const ExplainedGap& gap : longGaps) {
        if (gap.hasQueuedWork)
            continue;
        if (gap.frame)
            gapsOfFrame[gap.frame].push_back(gap.time);
        else if (const SliceId op = awaitedOpOf(profile, gap); op && liesMostlyIn(profile.slices, op, gap.time))
            culprits.push_back(op);
    }
    std::map<FrameId, IntervalSet> idleTimes;
    for (auto& [frame, times] : gapsOfFrame)
        idleTimes.emplace(frame, IntervalSet(std::move(times)));
    for (const SliceId slice : idleTimes.empty() ? IdRange<SliceId>() : profile.slices.ids()) {
        const auto idle = idleTimes.find(profile.frameOf(slice));
        if (idle == idleTimes.end())
            continue;
        const Interval time{profile.slices.start[slice], profile.slices.end(slice)};
        if (2 * idle->second.covered(time) > time.length())
            culprits.push_back(slice);
    }
    std::sort(culprits.begin(), culprits.end());
    return culprits;
}

IdleGaps findIdleGaps(const ProfileIndex& index, const Period& period, const Progress& progress)
{
    constexpr double kLongShareOfStep = 0.05;
    const Profile& profile = index.profile();
    IdleGaps found;
    if (!profile.slices.any(SliceKind::Accelerator) || profile.isPartialExport)
        return found;
    const Coverage coverage = coverageOf(profile, period);
    const std::vector<ExplainedGap> gaps =
        explainGaps(index, measureAccelerators(profile, coverage), coverage, progress);
    const double longMicros = kLongShareOfStep * wallMicrosPerStep(profile, coverage);
    const auto firstShort = std::ranges::partition_point(
        gaps, [&](const ExplainedGap& gap) { return profile.micros(gap.time.length()) >= longMicros; });
    found.culprits = culpritsOf(profile, {gaps.begin(), firstShort});
    for (const ExplainedGap& gap : gaps)
        found.ofAccelerator[gap.accelerator].push_back(gap);
    for (auto& [name, ofOne] : found.ofAccelerator)
        std::ranges::sort(ofOne, {}, [](const ExplainedGap& gap) { return gap.time.start; });
    return found;
}

/// Keeps the gaps that were last asked for, since each change of the filter lays the timeline out again.
struct LatestIdleGaps {
    mutable std::mutex mutex;
    mutable Period::Key key;
    mutable std::shared_ptr<const IdleGaps> gaps;
};

} // namespace

std::shared_ptr<const IdleGaps> idleGapsOf(const ProfileIndex& index, StepChoice steps, const Progress& progress)
{
    const Period period(index.profile(), stepOfSummary(steps));
    const auto& latest = index.cached<LatestIdleGaps>([] { return LatestIdleGaps(); });
    const std::lock_guard lock(latest.mutex);
    if (!latest.gaps || latest.key != period.key()) {
        latest.gaps = std::make_shared<const IdleGaps>(findIdleGaps(index, period, progress));
        latest.key = period.key();
    }
    return latest.gaps;
}

std::string describeCause(const Profile& profile, const ExplainedGap& gap, bool withPlace)
{
    constexpr std::size_t kMostCharacters = 60;
    if (gap.hasQueuedWork && !gap.frame)
        return "with its next kernel launched already";

    std::string cause = "the host";
    std::string place;
    if (gap.frame) {
        const Frame& frame = profile.frames[gap.frame];
        const std::string_view function = profile.strings[frame.function];
        const bool hasName = !function.empty() && (!function.starts_with('<') || !frame.file);
        cause = hasName ? std::string(function) : placeOf(profile, gap.frame);
        place = hasName && frame.file ? " in " + placeOf(profile, gap.frame) : "";
    } else if (const SliceId op = awaitedOpOf(profile, gap)) {
        cause = profile.slices.work[op] == WorkKind::Input ? "input" : text::afterLast(profile.name(op), "/");
    }
    return fmt::format("waiting for {}{}", unicode::shortened(cause, kMostCharacters), withPlace ? place : "");
}

std::vector<std::string> labelsOf(const Profile& profile, const ExplainedGap& gap)
{
    const std::string idle = "idle " + units::roundTime(profile.micros(gap.time.length()));
    return {idle + ", " + describeCause(profile, gap, true), idle + ", " + describeCause(profile, gap), idle, "idle"};
}

} // namespace opscope
