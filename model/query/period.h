#pragma once

#include "profile/profile.h"
#include "query/options.h"

#include <unordered_map>

namespace opscope {

/// The part of a recording that figures cover: a step choice and a time range, resolved against one profile.
class Period {
public:
    /// Throws `UsageError` for an unknown step. A time range turns a mean into a sum.
    Period(const Profile& profile, StepChoice choice, const std::optional<TimeRange>& range = {});

    /// Equal for periods of one profile that cover the same. No period has the default value.
    using Key = std::tuple<StepChoice, Ticks, Ticks>;
    Key key() const { return {m_choice, m_from, m_to}; }

    /// Never `Default`.
    StepChoice choice() const { return m_choice; }
    /// None unless one step is chosen.
    StepId step() const { return m_step; }
    bool holds(StepId step) const { return m_holdsAllSteps || step == m_step; }
    bool holds(const Tally& tally) const
    {
        return holds(tally.step) && (!m_hasRange || (tally.device && tally.time >= m_from && tally.time < m_to));
    }
    bool overlaps(Ticks start, Ticks end) const { return start < m_to && (end > m_from || start == m_from); }
    Scale scale() const;
    /// What sums over the op's runs must be divided by, rounding down, before they are added to anything.
    std::int64_t divisorOf(const Op& op) const
    {
        return m_averagesPerOp && op.recordedSteps > 1 ? op.recordedSteps : 1;
    }
    /// Such as "mean of 3 steps".
    std::string description() const;

    /// Calls `use(run, ticks)` for each summed run in the period, with its self time in the period.
    template <class Use>
    void forEachRun(Use use) const
    {
        const Runs& runs = m_profile.runs;
        for (const RunId run : runs.ids()) {
            if (!runs.isSummed(run) || !holds(runs.step[run]))
                continue;
            if (!m_hasRange)
                use(run, runs.self[run]);
            else if (overlaps(runs.start[run], runs.end(run)))
                use(run, selfInRange(run));
        }
    }

private:
    void clipNestedRuns();
    Ticks selfInRange(RunId run) const;

    const Profile& m_profile;
    StepChoice m_choice;
    StepId m_step;
    bool m_holdsAllSteps = false;
    bool m_averagesPerOp = false;
    bool m_hasRange = false;
    Ticks m_from = std::numeric_limits<Ticks>::min();
    Ticks m_to = std::numeric_limits<Ticks>::max();
    /// The self time in range of runs that have children and cross an edge of the range.
    std::unordered_map<std::uint32_t, Ticks> m_clipped;
};

/// Each op's figures in the period.
Column<OpId, Figures> measureOps(const Profile& profile, const Period& period);
/// Adds one run to `figures`.
inline void addRun(Figures& figures, const Runs& runs, RunId run, Ticks ticks)
{
    figures[Figure::Time] += ticks;
    figures[runs.kind[run] == RunKind::Cpu ? Figure::CpuTime : Figure::AcceleratorTime] += ticks;
    figures[Figure::Runs] += runs.counted[run];
}
/// Divides the figures that add up over runs, each on its own and rounding down, as tfprof does.
void divide(Figures& figures, std::int64_t divisor);

/// The step of median length; none if there are no steps.
StepId typicalStep(const Profile& profile);

} // namespace opscope
