#pragma once

#include "query/view.h"

#include <array>
#include <optional>

namespace opscope {

/// The ways in which views differ when their rows are filtered, sorted and totalled. The code that selects rows reads
/// these, and knows no view. tfprof_rules.h has all that tfprof does otherwise than the defaults.
struct RowRules {
    /// For each figure, this says whether its minimum tests a row's own figure rather than its total.
    std::array<bool, kFigureCount> minimumTestsSelf{};
    /// A minimum of 0 is then tested too, so a row with a negative figure is hidden.
    bool hidesNegativeFigures = false;
    /// This is what `-min_occurrence` counts. It is none where that option does nothing.
    std::optional<Figure> occurrence = Figure::Runs;
    /// Without this, `-order_by occurrence` sorts by name.
    bool sortsByOccurrence = true;
    /// Without this, a row that has no counted op is left out, and the rows below it take its place.
    bool keepsAncestors = true;
    /// Without this, `-trim_name_regexes` drops the row that matches as well as those below it.
    bool showsTrimmedRow = true;
    /// Without this, `-account_displayed_op_only` does nothing.
    bool canTotalShownOnly = true;
    /// In a list, each row's total is then its own figures and those of all rows after it.
    bool hasCumulativeTotals = false;
    /// A row then lists the devices and types of its ops even if the filter does not count them.
    bool listsUncountedOps = false;
};

inline RowRules rowRulesOf(const View& view, const Options& options)
{
    RowRules rules;
    rules.minimumTestsSelf.fill(view.isList());
    if (view.setRowRules != nullptr)
        view.setRowRules(rules, options);
    if (options.thresholdOn != Basis::Default)
        rules.minimumTestsSelf.fill(options.thresholdOn == Basis::Self);
    return rules;
}

} // namespace opscope
