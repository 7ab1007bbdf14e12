#include "analysis/answer.h"

#include "analysis/comparison.h"

namespace opscope {

Report answer(const Question& question, const Progress& progress)
{
    return selectRows(question.compares() ? compare(question, progress)
                                          : measureTree(question.index, question.view, question.options),
                      question.options, progress);
}

} // namespace opscope
