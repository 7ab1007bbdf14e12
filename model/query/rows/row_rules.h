#pragma once

#include "query/view.h"

#include <array>
#include <optional>

namespace opscope {

/// Holds the ways in which views differ when their rows are filtered, sorted and totalled. The code that selects rows
/// reads these rules, and knows no view. tfprof_rules.h has all the places where tfprof departs from the defaults.
struct RowRules {
    /// For each figure, this says whether its minimum tests a row's own figure rather than its total.
    std::array<bool, kFigureCount> minimumTestsSelf{};
    /// When this is set, a minimum of 0 is tested too, so a row with a negative figure is hidden.
    bool hidesNegativeFigures = false;
    /// `-min_occurrence` counts this figure. It is none where that option does nothing.
    std::optional<Figure> occurrence = Figure::Runs;
    /// Without this, `-order_by occurrence` sorts by name.
    bool sortsByOccurrence = true;
    /// Without this, a row that has no counted op is left out, and the rows below it take its place.
    bool keepsAncestors = true;
    /// Without this, `-trim_name_regexes` drops the row that matches as well as those below it.
    bool showsTrimmedRow = true;
    /// Without this, `-account_displayed_op_only` does nothing.
    bool canTotalShownOnly = true;
    /// When this is set, each row of a list has a total of its own figures and those of all rows after it.
    bool hasCumulativeTotals = false;
    /// When this is set, a row lists the devices and types of its ops even if the filter does not count them.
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
