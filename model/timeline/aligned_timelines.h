#pragma once

#include "query/question.h"
#include "timeline/time_scale.h"
#include "timeline/timeline.h"

namespace opscope {

/// Holds the timeline of a comparison's baseline, and the moment at which it is lined up with the recording's.
struct AlignedBaseline {
    Timeline timeline;
    /// The baseline's step starts at `anchor` on its own axis, and the recording's at `recordingAnchor` on the other.
    Ticks anchor = 0;
    Ticks recordingAnchor = 0;
    double ticksPerRecordingTick = 1;
    /// Says what is drawn and what it is lined up with.
    std::string caption;

    /// Returns the scale that has as many microseconds to a pixel as the recording's, and both anchors at one place.
    TimeScale scaleBeside(const TimeScale& recording) const;
};

/// Lays out the baseline of a question that compares. Each side is aligned at the step that it draws, or opens on, or
/// else at its first steady step. If the baseline ends later, `recording` gets spare time at its end. Throws as
/// `layOutTimeline`.
AlignedBaseline layOutBaseline(const Question& question, Timeline& recording, SliceFilter::Settings settings,
                               const Progress& progress);

} // namespace opscope
