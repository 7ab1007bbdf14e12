#pragma once

#include "diagnosis/summary.h"

// These functions write the sentences that the summary's sections and its JSON are made of.
namespace opscope {

inline constexpr std::string_view kNotRecorded = "not recorded";

/// Returns the words with `TPU` for `GPU` if that is what the recording ran on.
std::string forThisAccelerator(std::string_view words, const Profile& profile);
/// Says whether some matmuls, convolutions or attention have no known flops, so that a rate is a lower bound.
bool lacksSomeFlops(const Summary& summary);
/// Returns a change in a few digits and with its sign, as in `+1.25 ms`.
std::string signedRoundTime(double micros);
/// Returns the finding's range of savings, or none if it has none or the two ends nearly meet.
std::optional<SavingRange> wideRangeOf(const Finding& finding);
/// Returns a sentence on what all findings about time are predicted to gain. It is empty if there are none.
std::string describePlan(const Summary& summary);

std::string timeIfRecorded(std::optional<double> micros);
/// Returns the few busiest host lanes, which are the ones that are listed for a reader.
std::span<const LaneUse> listedLanes(const Summary& summary);
/// Returns a sentence on the host lanes that are not listed. It is empty if all are listed.
std::string describeOtherLanes(const Summary& summary);
/// Returns one sentence on what bounds the step.
std::string describeVerdict(const Summary& summary);
/// Returns sentences on what the replays behind the verdict gain, and on how much of the step may be the profiler's
/// cost. Each has a blank after it. The result is empty if there is nothing to add to the verdict.
std::string describeGains(const Summary& summary);
/// Returns sentences on the step with and without the profiler. They are empty unless the latter was timed.
std::string describeTrueStep(const Profile& profile);
/// Returns the versions that `opscope record` has noted, and the hosts.
std::string describeEnvironment(const Profile& profile);
/// Returns a sentence on the start-up, the profiler's own time and the empty steps. It is empty if there are none.
std::string describeSetApart(const Summary& summary);
/// Returns words such as `8 x Tesla V100, 8 ranks`. They are empty for one process on an unknown device.
std::string describeHardware(const Profile& profile);
/// Returns the producer and the hardware in a few words.
std::string describeRecording(const Profile& profile);
/// Returns a sentence on the rules that could not run and what they need. It is empty if all could.
std::string describeUnchecked(const Plan& plan);
/// Returns the place in words. They are empty if it is unknown.
std::string describe(const CodePlace& place);
/// Returns the activity's title, such as `GPU compute`, which for a TPU is `TPU compute`.
std::string titleOf(const ActivityName& activity, const Profile& profile);
/// Returns how the steps were found, such as `a loop that ends with Optimizer.step#SGD.step`. It is empty if there are
/// no steps.
std::string describeStepSource(const Profile& profile);
/// Returns words such as `decode: 120 steps, median 8.10ms, p99 9.95ms`.
std::string describe(const StepsOfKind& steps);
/// Returns the caveats that a reader must know about a prediction or a saving.
std::string describePredictionLimits(const Profile& profile);
/// Returns sentences on the accelerators' rate, their share of the peak and the kernels that those figures cover, or on
/// why the figures are unknown. The result is empty without accelerators.
std::string describeUtilisation(const Summary& summary);
/// Returns words such as `saves up to 3.00ms a step, leaving 9.00ms`, or the bytes of a finding about memory.
std::string describeStake(const Summary& summary, const Finding& finding);
/// Says whether any finding's saving comes from a replay.
bool predictsSavings(const Summary& summary);
/// Returns the peak of memory in words, such as `2.09GB on gpu:0`. The summary must have a peak.
std::string describePeak(const Summary& summary);

/// Returns sentences on how to read the step times.
std::string describeSteps(const Summary& summary);
/// Returns one sentence on the change in wall time. The summary must be of a comparison.
std::string describeWallChange(const Summary& summary);
/// Sets the predicted saving of the baseline's findings that are gone beside the measured one. It may be empty.
std::string describeSavings(const Summary& summary);
/// Returns one sentence on the change in op time. The summary must be of a comparison.
std::string describeChange(const Summary& summary);

/// Returns the names of a recording's first few files, as they were given.
std::string describeFiles(const Profile& profile);
/// Returns the name of the op that the host was in during the gap, or words that say that it was in none.
std::string hostActivity(const Profile& profile, const ExplainedGap& gap);

} // namespace opscope
