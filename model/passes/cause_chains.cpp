#include "passes/cause_chains.h"

namespace opscope {

CauseChains::CauseChains(const Runs& runs, const Clues& clues) : m_runs(runs), m_slices(clues.runs)
{
    for (const Clues::Cause& stated : clues.causes)
        m_statedCauses.set(stated.run, stated.cause ? stated.cause : stated.run);
}

RunId CauseChains::causeOf(RunId run) const
{
    if (const RunId stated = m_statedCauses[run])
        return stated == run ? RunId() : stated;
    const RunId launcher = m_runs.launcher[run];
    return launcher ? launcher : m_runs.parent[run];
}

PerRun<RunId> CauseChains::firstWhere(const std::function<bool(RunId)>& test) const
{
    PerRun<RunId> answers(m_slices);
    PerRun<std::uint8_t> visited(m_slices);
    std::vector<RunId> walked;
    for (const RunId start : m_slices) {
        // Walk until the chain ends, the test passes, or a slice is met whose answer is known.
        RunId at = start;
        while (at && visited[at] == 0) {
            visited[at] = 1;
            if (test(at)) {
                answers[at] = at;
                break;
            }
            walked.push_back(at);
            at = causeOf(at);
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
