#pragma once

#include "diagnosis/summary.h"

/// These functions make the short ranked lists of a summary.
namespace opscope {

inline constexpr std::size_t kRankedCount = 5;

/// Sorts `list` by absolute time, largest first, and keeps at most `kRankedCount` entries whose time is not 0.
void keepLargest(std::vector<Ranked>& list);

/// Returns the largest op types, scopes and source lines. `options` choose the period, and whether the lists go by op
/// time or by wall time.
TopLists topListsOf(const IndexPtr& index, const Options& options, const Progress& progress);

/// Returns the rows of a comparison in which its change is concentrated.
std::vector<Ranked> changedRows(const Report& comparison);

/// Returns the rows that explain a change in wall time. A row's share is of the whole change, and is negative if the
/// row went the other way. The question must be a comparison.
TopLists wallChangesOf(Question question, const Progress& progress);

/// Splits the time of the period's kernels and copies by their class, with the largest first.
std::vector<Ranked> kernelClassesOf(const Profile& profile, const Period& period);

} // namespace opscope
