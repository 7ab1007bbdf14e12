#include "passes/cause_chains.h"

namespace opscope {

CauseChains::CauseChains(const Runs& runs, const Clues& clues) : m_runs(clues.runs), m_causes(clues.runs)
{
    for (const RunId run : m_runs)
        m_causes[run] = runs.launcher[run] ? runs.launcher[run] : runs.parent[run];
    for (const Clues::Cause& stated : clues.causes)
        m_causes[stated.run] = stated.cause;
}

PerRun<RunId> CauseChains::firstWhere(const std::function<bool(RunId)>& test) const
{
    PerRun<RunId> answers(m_runs);
    PerRun<std::uint8_t> visited(m_runs);
    std::vector<RunId> walked;
    for (const RunId start : m_runs) {
        // Walk until the chain ends, the test passes, or a slice is met whose answer is known.
        RunId at = start;
        while (at && visited[at] == 0) {
            visited[at] = 1;
            if (test(at)) {
                answers[at] = at;
                break;
            }
            walked.push_back(at);
            at = m_causes[at];
        }
        // A cycle ends at a slice of this very walk, whose answer is still none.
        const RunId answer = at ? answers[at] : RunId();
        for (const RunId run : walked)
            answers[run] = answer;
        walked.clear();
    }
    return answers;
}

} // namespace opscope
