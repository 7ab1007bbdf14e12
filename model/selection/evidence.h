// A link filters in the terminal. In the window it selects instead, so that no tab is left empty.
#pragma once

#include "diagnosis/link.h"
#include "query/question.h"
#include "selection/selection.h"

namespace opscope {

/// Sets those of the link's options that hide no row, such as the order, a moment of memory or what is compared.
void arrangeFor(const Link& link, Options& options);

/// Returns a selection of the ops that the slices belong to, which the one with most of their time leads.
Selection selectionOfSlices(const Profile& profile, const std::vector<SliceId>& slices);

struct Evidence {
    /// The selection is empty if the link names neither rows nor slices.
    Selection selection;
    /// Says whether the question's own filter hides all of the selected rows.
    bool isFilteredOut = false;
};

/// Finds what the link points at. `question` is of the link's view, with options that were arranged for it. Throws
/// `UsageError` and `Cancelled`.
Evidence evidenceOf(const Link& link, const Question& question, const Progress& progress);

} // namespace opscope
