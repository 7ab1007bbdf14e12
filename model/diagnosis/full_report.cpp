#include "diagnosis/full_report.h"

#include "command/option_table.h"

#include <algorithm>
#include <queue>

namespace opscope {
namespace {

constexpr std::size_t kMostRows = 30;

/// Returns the rows to list, in the report's order. A list gives its first rows. A tree gives its largest row that is
/// not listed yet but whose parent is, again and again.
std::vector<RowId> topRowsOf(const Report& report)
{
    std::vector<RowId> rows = report.children(Report::root());
    if (report.view->isList()) {
        rows.resize(std::min(rows.size(), kMostRows));
        return rows;
    }
    const MeasureValues* main = report.figures.valuesOf(measureWithKey(report.view->mainMeasure));
    const auto sizeOf = [&](RowId row) {
        const NodeId node = report.rows[row].node;
        if (main != nullptr)
            return main->whole[node];
        if (!report.baseline)
            return report.size(row);
        return std::abs(report.isSortedByWall() ? report.wallChangeOf(node) : report.change(row).micros);
    };
    std::priority_queue<std::pair<double, std::int64_t>> candidates;
    const auto offer = [&](const std::vector<RowId>& children) {
        // Of equal rows the earlier one wins.
        for (const RowId child : children)
            candidates.emplace(std::fmax(sizeOf(child), 0), -std::int64_t{child.index});
    };
    offer(std::exchange(rows, {}));
    while (!candidates.empty() && rows.size() < kMostRows) {
        rows.emplace_back(static_cast<std::size_t>(-candidates.top().second));
        candidates.pop();
        offer(report.children(rows.back()));
    }
    std::sort(rows.begin(), rows.end());
    return rows;
}

Options optionsFor(const View* view, const Question& question)
{
    const Profile& profile = question.index->profile();
    const Options& given = question.options;
    Options options = defaultsOf(view);
    options.maxDepth = Options::kAnyDepth;
    options.step = stepOfSummary(given.step);
    options.timeRange = given.timeRange;
    options.peaks = given.peaks;
    options.baselineStep = given.baselineStep;
    options.baselineAccountTypes = given.baselineAccountTypes;
    if (!given.baselineAccountTypes.empty())
        options.accountTypes = given.accountTypes;
    options.foldLibrary = view->hasFrames;
    options.orderBy = tellingOrderOf(view, profile, question.compares());
    return options;
}

} // namespace

FullReport compileReport(const Question& question, bool leadsWithOwnView, const Progress& progress)
{
    const Profile& profile = question.index->profile();
    FullReport full{.question = question, .leadsWithOwnView = leadsWithOwnView};
    if (!profile.isReduced())
        full.summary = summarize(question, progress);
    if (profile.slices.size() > 0)
        full.timeline = layOutTimeline(question.index, optionsFor(&kGraphView, question),
                                       {.frames = SliceFilter::Frames::Own, .isBrief = true}, progress);

    const auto addTable = [&](const Question& asked) {
        Report report = answer(asked, progress);
        std::vector<RowId> rows = topRowsOf(report);
        full.tables.push_back({std::move(report), std::move(rows)});
    };
    if (leadsWithOwnView)
        addTable(question);
    for (const View* view : views()) {
        const bool isListed = view->isTimeline() || (leadsWithOwnView && view == question.view);
        if (!isListed && canFill(profile, view))
            addTable({question.index, question.baseline, view, optionsFor(view, question)});
    }
    return full;
}

} // namespace opscope
