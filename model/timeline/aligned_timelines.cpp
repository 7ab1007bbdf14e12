#include "timeline/aligned_timelines.h"

#include "compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

struct Anchor {
    Ticks time = 0;
    std::string name;
};

Anchor anchorOf(const Timeline& timeline)
{
    const StepTable& steps = timeline.profile().steps;
    const StepId shown = timeline.step ? timeline.step : timeline.homeStep;
    const auto step = shown ? steps.begin() + shown.index : std::ranges::find_if(steps, &Step::isSteady);
    // The host may run steps ahead of the accelerator, so among other steps a step begins with its window.
    if (step != steps.end())
        return {!timeline.step && step->window.length() > 0 ? step->window.start : step->extent.start,
                fmt::format("step {}", step->number)};
    return {timeline.opsStart <= timeline.opsEnd ? timeline.opsStart : timeline.start, "first op"};
}

} // namespace

TimeScale AlignedBaseline::scaleBeside(const TimeScale& recording) const
{
    return TimeScale{anchor, 0, recording.ticksPerPx * ticksPerRecordingTick}.pannedBy(-recording.xOf(recordingAnchor));
}

AlignedBaseline layOutBaseline(const Question& question, Timeline& recording, SliceFilter::Settings settings,
                               const Progress& progress)
{
    const IndexPtr& index = question.baselineIndex();
    Options options = baselineOptions(question.options);
    // Two runs seldom number their steps alike, so a typical step stands in for one that the baseline lacks.
    if (options.step.kind == StepChoice::Kind::One && !index->profile().steps.find(options.step.number))
        options.step = {StepChoice::Kind::Mean};

    AlignedBaseline baseline{layOutTimeline(index, options, settings, progress)};
    const Anchor own = anchorOf(baseline.timeline);
    const Anchor other = anchorOf(recording);
    baseline.anchor = own.time;
    baseline.recordingAnchor = other.time;
    baseline.ticksPerRecordingTick =
        static_cast<double>(index->profile().ticksPerMicro) / static_cast<double>(recording.profile().ticksPerMicro);
    baseline.caption = fmt::format("Baseline, with its {} aligned to the recording's {}", own.name, other.name);

    const auto onRecordingsAxis = [&](Ticks time) {
        return other.time + Wide{time - own.time} * recording.profile().ticksPerMicro / index->profile().ticksPerMicro;
    };
    const Wide baselineEnd = onRecordingsAxis(baseline.timeline.end);
    const Ticks mostSpareTicks = std::max<Ticks>(std::numeric_limits<Ticks>::max() / 2 - recording.end, 0);
    recording.spareTicks = static_cast<Ticks>(std::clamp<Wide>(baselineEnd - recording.end, 0, mostSpareTicks));
    recording.end += recording.spareTicks;
    const Wide baselineHomeEnd = onRecordingsAxis(baseline.timeline.home.end);
    recording.home.end = static_cast<Ticks>(std::clamp<Wide>(baselineHomeEnd, recording.home.end, recording.end));
    return baseline;
}

} // namespace opscope
