#include "analysis/answer.h"

#include "analysis/comparison.h"

namespace opscope {

std::vector<std::string> Question::notes() const
{
    std::vector<std::string> all = index->profile().notes.texts();
    for (const std::string& note : baseline ? baseline->profile().notes.texts() : std::vector<std::string>())
        all.push_back("baseline: " + note);
    return all;
}

Report answer(const Question& question, const Progress& progress)
{
    return selectRows(question.compares() ? compare(question, progress)
                                          : measureTree(question.index, question.view, question.options),
                      question.options, progress);
}

} // namespace opscope
