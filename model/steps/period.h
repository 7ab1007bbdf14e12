#pragma once

#include "measures/figures.h"
#include "profile/intervals.h"
#include "steps/step_choice.h"

#include <optional>
#include <unordered_map>

namespace opscope {

/// A period is the part of a recording that figures cover: a step choice and a time range, resolved against one
/// profile.
class Period {
public:
    /// Throws `UsageError` for an unknown step. A time range turns a mean into a sum.
    Period(const Profile& profile, StepChoice choice, const std::optional<TimeRange>& range = {});

    /// Identifies a period. Two periods of one profile that cover the same part have equal keys, and no period has the
    /// default key.
    using Key = std::tuple<StepChoice, Ticks, Ticks>;
    Key key() const { return {m_choice, m_from, m_to}; }

    /// Returns the step choice as it was resolved. It is never `Default`, and `Steady` only if something is set apart.
    StepChoice choice() const { return m_choice; }
    /// Returns the chosen step, which is none unless a single step is chosen.
    StepId step() const { return m_step; }
    /// Returns the chosen time range in ticks, or none if there is no range.
    std::optional<Interval> range() const { return m_hasRange ? std::optional(Interval{m_from, m_to}) : std::nullopt; }
    bool holds(StepId step) const
    {
        if (!step)
            return m_holdsSteplessWork;
        return m_holdsAllSteps || step == m_step || (isSteady() && m_profile.steps[step].isSteady);
    }
    bool isSteady() const { return m_choice.kind == StepChoice::Kind::Steady; }
    /// Returns the number of steps that the period's mean is taken over.
    std::int64_t stepCount() const
    {
        return static_cast<std::int64_t>(isSteady() ? m_profile.steps.steadyCountPerRank
                                                    : m_profile.steps.countPerRank);
    }
    bool holds(const OpRecord& record) const
    {
        return holds(record.step) && (!m_hasRange || (record.device && record.time >= m_from && record.time < m_to));
    }
    bool overlaps(Ticks start, Ticks end) const { return start < m_to && (end > m_from || start == m_from); }
    Scale scale() const;
    /// Returns what sums over the op's slices must be divided by, rounding down, before they are added to anything.
    std::int64_t divisorOf(const Op& op) const
    {
        return m_averagesPerOp && op.recordedSteps > 1 ? op.recordedSteps : 1;
    }
    /// Describes the period for the user, such as "mean of 3 steps".
    std::string description() const;

    /// Returns the slice's self time within the period. It is none if the slice adds to no sum or lies outside the
    /// period.
    [[gnu::always_inline]] std::optional<Ticks> timeOf(SliceId slice) const
    {
        const Slices& slices = m_profile.slices;
        if (!slices.isSummed(slice) || !holds(slices.step[slice]))
            return std::nullopt;
        if (!m_hasRange)
            return m_clipped.empty() ? slices.self[slice] : selfWithoutSetApart(slice);
        return overlaps(slices.start[slice], slices.end(slice)) ? std::optional(selfInRange(slice)) : std::nullopt;
    }

    /// Calls `use(slice, ticks)` for each slice that has a time in the period.
    template <class Use>
    void forEachSlice(Use use) const
    {
        for (const SliceId slice : m_profile.slices.ids()) {
            if (const std::optional<Ticks> ticks = timeOf(slice))
                use(slice, *ticks);
        }
    }

private:
    void clipNestedSlices();
    Ticks selfInRange(SliceId slice) const;
    void clipSetApartTime();
    Ticks selfWithoutSetApart(SliceId slice) const;

    const Profile& m_profile;
    StepChoice m_choice;
    StepId m_step;
    bool m_holdsAllSteps = false;
    bool m_holdsSteplessWork = false;
    bool m_averagesPerOp = false;
    bool m_hasRange = false;
    Ticks m_from = std::numeric_limits<Ticks>::min();
    Ticks m_to = std::numeric_limits<Ticks>::max();
    /// Holds the self time that is left of a slice, by the slice's index. With a range, it has the slices that have
    /// children and cross an edge of the range. For the steady step, it has those that run in time that is set apart.
    std::unordered_map<std::uint32_t, Ticks> m_clipped;
};

/// Says whether the window offers the steady step, and opens on it. It does for a trace with steps, and for any
/// recording in which something is set apart.
bool offersSteadyStep(const Profile& profile);

/// Returns the rank's start-up and the profiler's own time together.
Intervals setApartTimeOf(const Rank& rank);

/// Returns the choice of just this step, or the default choice for a step that is none.
inline StepChoice choiceOf(const Profile& profile, StepId step)
{
    return step ? StepChoice{StepChoice::Kind::One, profile.steps[step].number} : StepChoice();
}

} // namespace opscope
