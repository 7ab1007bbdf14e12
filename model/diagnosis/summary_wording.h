#pragma once

#include "diagnosis/summary.h"

// The sentences that the summary's sections and its JSON are made of.
namespace opscope {

inline constexpr std::string_view kNotRecorded = "not recorded";

std::string timeIfRecorded(std::optional<double> micros);
/// Those of the host lanes that are listed for a reader, and a sentence on the rest, which is empty if there is none.
std::span<const LaneUse> listedLanes(const Summary& summary);
std::string describeOtherLanes(const Summary& summary);
/// One sentence on what bounds the step.
std::string describeVerdict(const Summary& summary);
/// Such as `GPU compute`, which for a TPU is `TPU compute`.
std::string titleOf(const ActivityName& activity, const Profile& profile);
/// Such as `a loop that ends with Optimizer.step#SGD.step`; empty if there are no steps.
std::string describeStepSource(const Profile& profile);
/// Such as `decode: 120 steps, median 8.10ms, p99 9.95ms`.
std::string describe(const StepsOfKind& steps);
/// What a reader must know about a prediction or a saving.
std::string describePredictionLimits(const Profile& profile);
/// The accelerators' rate and share of their peak, with what those cover; or why they are unknown. It is empty
/// without accelerators.
std::string describeUtilisation(const Summary& summary);
/// Returns words such as `saves up to 3.00ms a step`, or the bytes of a finding about memory.
std::string describeStake(const Summary& summary, const Finding& finding);
/// Whether any finding's saving comes from a replay.
bool predictsSavings(const Summary& summary);
/// Such as `2.09GB on gpu:0`. The summary must have a peak.
std::string describePeak(const Summary& summary);

/// How to read the step times.
std::string describeSteps(const Summary& summary);
/// One sentence on the change in wall time, and one on that in op time. The summary must have a baseline.
std::string describeWallChange(const Summary& summary);
std::string describeChange(const Summary& summary);

/// The files of a recording, as they were named.
std::string describeFiles(const Profile& profile);
/// The op that the host was in during the gap.
std::string hostActivity(const Profile& profile, const ExplainedGap& gap);

} // namespace opscope
