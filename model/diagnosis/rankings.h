#pragma once

#include "diagnosis/summary.h"

/// The short lists of a summary.
namespace opscope {

inline constexpr std::size_t kRankedCount = 5;

/// Sorts by size, and keeps the first few that are not 0.
void keepLargest(std::vector<Ranked>& list);

/// `options` choose the period, and whether the lists go by op time or by wall time.
TopLists topListsOf(const IndexPtr& index, const Options& options, const Progress& progress);

/// The rows of a comparison in which its change is concentrated.
std::vector<Ranked> changedRows(const Report& comparison);

/// The rows that explain a change in wall time. A share is of the whole change, and negative for a row that went the
/// other way. The question must compare.
TopLists wallChangesOf(Question question, const Progress& progress);

} // namespace opscope
