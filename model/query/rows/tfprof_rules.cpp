#include "query/rows/tfprof_rules.h"

namespace opscope {
namespace {

/// Applies TensorFlow 2's rules, in which minimums test totals. Even the default minimum of 0 then hides a negative
/// figure, and with it every op that frees memory. That is why opscope follows them only with `-compat tf2`.
void followTensorFlow2(RowRules& rules, const Options& options)
{
    if (!options.compatTf2)
        return;
    rules.minimumTestsSelf.fill(false);
    rules.hidesNegativeFigures = true;
}

/// Applies the rules of the two views that have a row for each node of the graph.
void followRulesForNodes(RowRules& rules, const Options& options)
{
    followTensorFlow2(rules, options);
    if (options.compatTf2) {
        for (const Figure figure : {Figure::Parameters, Figure::Flops})
            rules.minimumTestsSelf[static_cast<std::size_t>(figure)] = true;
    }
    rules.sortsByOccurrence = options.orderOn != Basis::Default;
    rules.listsUncountedOps = true;
}

} // namespace

void followTfprofInCode(RowRules& rules, const Options& options)
{
    followTensorFlow2(rules, options);
    rules.occurrence.reset();
    rules.showsTrimmedRow = false;
    rules.canTotalShownOnly = false;
}

void followTfprofInOp(RowRules& rules, const Options& options)
{
    followTensorFlow2(rules, options);
    rules.occurrence = Figure::Ops;
    rules.hasCumulativeTotals = true;
}

void followTfprofInScope(RowRules& rules, const Options& options)
{
    rules.minimumTestsSelf.fill(true);
    followRulesForNodes(rules, options);
}

void followTfprofInGraph(RowRules& rules, const Options& options)
{
    followRulesForNodes(rules, options);
    rules.keepsAncestors = false;
}

} // namespace opscope
