#include "query/rows/tfprof_rules.h"

namespace opscope {
namespace {

/// In TensorFlow 2, minimums test totals. They also hide a negative figure at the default of 0, and with it every op
/// that frees memory, which is why opscope does that only with `-compat tf2`.
void followTensorFlow2(RowRules& rules, const Options& options)
{
    if (!options.compatTf2)
        return;
    rules.minimumTestsSelf.fill(false);
    rules.hidesNegativeFigures = true;
}

/// These rules hold in the two views that have a row for each node of the graph.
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
