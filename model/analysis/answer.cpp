#include "analysis/answer.h"

#include "analysis/comparison.h"

#include <fmt/format.h>

namespace opscope {

std::string Question::mismatch() const
{
    const bool isPerStep =
        options.step.kind == StepChoice::Kind::Default || options.step.kind == StepChoice::Kind::Mean;
    if (!baseline || !isPerStep || options.timeRange)
        return {};
    const std::size_t now = index->profile().steps.size();
    const std::size_t before = baseline->profile().steps.size();
    if (std::min(now, before) > 0 || std::max(now, before) < 2)
        return {};
    return fmt::format("the {} marks no steps, so all of it is compared with one mean step of the other; -step all "
                       "compares both whole",
                       now == 0 ? "recording" : "baseline");
}

std::vector<std::string> Question::notes() const
{
    std::vector<std::string> all = index->profile().notes.texts();
    if (baseline) {
        for (const std::string& note : baseline->profile().notes.texts())
            all.push_back("baseline: " + note);
    }
    if (const std::string note = mismatch(); !note.empty())
        all.push_back(note);
    return all;
}

Report answer(const Question& question, const Progress& progress)
{
    MeasuredTree measured = question.compares()
                                ? compare(question, progress)
                                : measureTree(question.index, question.view, question.options, progress);
    return selectRows(std::move(measured), question.options, progress);
}

} // namespace opscope
