#pragma once

#include "measures/figures.h"
#include "profile/profile.h"
#include "steps/step_choice.h"

#include <optional>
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
    /// None unless a time range is chosen.
    std::optional<Interval> range() const { return m_hasRange ? std::optional(Interval{m_from, m_to}) : std::nullopt; }
    bool holds(StepId step) const { return step ? m_holdsAllSteps || step == m_step : m_holdsSteplessWork; }
    bool holds(const OpRecord& record) const
    {
        return holds(record.step) && (!m_hasRange || (record.device && record.time >= m_from && record.time < m_to));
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

    /// The run's self time in the period; none if it adds to no sum or lies outside.
    [[gnu::always_inline]] std::optional<Ticks> timeOf(SliceId slice) const
    {
        const Slices& slices = m_profile.slices;
        if (!slices.isSummed(slice) || !holds(slices.step[slice]))
            return std::nullopt;
        if (!m_hasRange)
            return slices.self[slice];
        return overlaps(slices.start[slice], slices.end(slice)) ? std::optional(selfInRange(slice)) : std::nullopt;
    }

    /// Calls `use(slice, ticks)` for each run that has a time in the period.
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

    const Profile& m_profile;
    StepChoice m_choice;
    StepId m_step;
    bool m_holdsAllSteps = false;
    bool m_holdsSteplessWork = false;
    bool m_averagesPerOp = false;
    bool m_hasRange = false;
    Ticks m_from = std::numeric_limits<Ticks>::min();
    Ticks m_to = std::numeric_limits<Ticks>::max();
    /// The self time in range of runs that have children and cross an edge of the range.
    std::unordered_map<std::uint32_t, Ticks> m_clipped;
};

/// Returns the choice of just this step, or the default choice for a step that is none.
inline StepChoice choiceOf(const Profile& profile, StepId step)
{
    return step ? StepChoice{StepChoice::Kind::One, profile.steps[step].number} : StepChoice();
}

} // namespace opscope
