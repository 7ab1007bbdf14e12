#pragma once

#include "analysis/summary.h"

/// The phrases that the Summary tab and `advise` share.
namespace opscope {

inline constexpr std::string_view kNotRecorded = "not recorded";

/// The words that follow a link on the command line.
std::string commandOf(const Link& link);
std::string timeIfRecorded(std::optional<double> micros);
/// Those of the host lanes that are listed for a reader, and a sentence on the rest, which is empty if there is none.
std::span<const LaneUse> listedLanes(const Summary& summary);
std::string describeOtherLanes(const Summary& summary);
/// How to read the step times.
std::string describeSteps(const Summary& summary);
/// One sentence on the whole change from the baseline, which the summary must have.
std::string describeChange(const Summary& summary);
/// The op that the host was in during the gap.
std::string hostActivity(const Profile& profile, const ExplainedGap& gap);

} // namespace opscope
