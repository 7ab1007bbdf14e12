#include "selection/evidence.h"

#include "command/answer.h"

namespace opscope {

Selection selectionOfSlices(const Profile& profile, const std::vector<SliceId>& slices)
{
    std::map<OpId, Ticks> timeOfOp;
    for (const SliceId slice : slices) {
        if (profile.slices.isSummed(slice))
            timeOfOp[profile.slices.op[slice]] += profile.slices.self[slice];
    }
    Selection selection;
    std::vector<OpId> ops;
    for (const auto& [op, ticks] : timeOfOp) {
        ops.push_back(op);
        if (!selection.lead || ticks > timeOfOp[selection.lead])
            selection.lead = op;
    }
    selection.ops = std::make_shared<const std::vector<OpId>>(std::move(ops));
    if (selection.lead)
        selection.frame = ownFrame(profile, profile.codeStack(selection.lead));
    return selection;
}

void arrangeFor(const Link& link, Options& options)
{
    const Options before = options;
    link.setOptions(options);
    options.showNames = before.showNames;
    options.startNames = before.startNames;
    options.select = before.select;
    options.bottomUp = before.bottomUp;
}

Evidence evidenceOf(const Link& link, const Question& question, const Progress& progress)
{
    constexpr std::size_t kMostRows = 200;
    Options linked;
    link.setOptions(linked);
    Question filtered = question;
    filtered.options = withoutRowFilters(question.options);
    const Options unfiltered = filtered.options;
    filtered.options.showNames = linked.showNames;
    filtered.options.startNames = linked.startNames;

    Evidence evidence;
    if (filtered.options != unfiltered) {
        const Report report = answer(filtered, progress);
        std::vector<RowId> rows = report.children(Report::root());
        rows.resize(std::min(rows.size(), kMostRows));
        if (!rows.empty())
            evidence.selection = Selection::ofRows(report, rows);
        if (!rows.empty() && question.options != unfiltered)
            evidence.isFilteredOut = evidence.selection.rowsIn(answer(question, progress)).empty();
    }
    // A link to all ranks is about the first in its order, which is usually the one that the others wait for.
    if (question.view->rows == View::Rows::Ranks && evidence.selection.empty()) {
        filtered.options.orderBy = linked.orderBy != Options().orderBy
                                       ? linked.orderBy
                                       : tellingOrderOf(question.view, question.index->profile(), false);
        filtered.options.reverse = false;
        if (const Report report = answer(filtered, progress); report.rows.size() > 1)
            evidence.selection = Selection::ofRow(report, RowId(1));
    }
    if (link.slices && evidence.selection.empty()) {
        // The ops that launch kernels would lead to the longest kernel, which is beside the point.
        const Slices& slices = question.index->profile().slices;
        const bool leadsAstray =
            question.view->splitsOps() && slices.kind[link.slices->front()] != SliceKind::Accelerator;
        evidence.selection =
            selectionOfSlices(question.index->profile(), leadsAstray ? std::vector<SliceId>() : *link.slices);
        evidence.selection.title = link.subject;
    }
    // A function's calls show a cause in Python better than the many small slices inside them would.
    Selection& selection = evidence.selection;
    if (selection.empty() || selection.stacks)
        return evidence;
    selection.evidence = link.slices;
    selection.findingTitle = link.subject;
    selection.findingStatement = link.statement;
    if (link.frame)
        selection.frame = link.frame;
    return evidence;
}

} // namespace opscope
