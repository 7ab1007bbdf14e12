#include "command/answer.h"

#include "base/text.h"
#include "compare/comparison.h"
#include "query/figures/slice_measures.h"
#include "query/what_if.h"

#include <fmt/format.h>
#include <set>

namespace opscope {

Report answer(const Question& asked, const Progress& progress)
{
    Question question = asked;
    if (question.options.roofline && question.view->hasRoofline) {
        question.options.groupBy = Grouping::Shape;
        // tfprof's default depth would leave all but the first few types out of the chart.
        if (question.options.maxDepth == Options().maxDepth)
            question.options.maxDepth = Options::kAnyDepth;
        question.options.select.emplace("flops_per_byte");
        for (const std::string_view key : rateKeys())
            question.options.select.emplace(key);
    }
    MeasuredTree measured = question.compares()
                                ? compare(question, progress)
                                : measureTree(question.index, question.view, question.options, progress);
    Report report = selectRows(std::move(measured), question.options, progress);
    if (!question.options.whatIfs.empty()) {
        report.prediction = predict(question, progress);
        for (const std::string& regex : report.prediction->unmatched)
            report.notes.push_back(fmt::format("-what_if: no row matches {}", regex));
    }
    return report;
}

} // namespace opscope
