#pragma once

#include "analysis/summary.h"
#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace opscope {

/// A problem must cost this much of the time to be worth the user's attention.
inline constexpr double kNotableShare = 0.10;

/// What a rule may look at, and the phrases that rules share. A rule is a function from this to its findings.
class Inspection {
public:
    Inspection(const Summary& of, const Period& inPeriod, const Coverage& trusted);

    const Summary& summary;
    const Profile& profile;
    const Period& period;
    const Coverage& coverage;
    std::vector<AcceleratorUse> accelerators;
    std::vector<Finding> foundSoFar;

    const Figures& figuresOf(OpId op) const { return (*m_opFigures)[op]; }
    /// Per step.
    double micros(const Figures& figures) const { return period.scale()(figures, Figure::Time); }
    /// Of the time of all ops, from 0 to 1.
    double shareOfOps(const Figures& figures) const;
    bool isNotable(Ticks wallTime) const { return summary.shareOfWall(wallTime) >= kNotableShare; }

    /// There must be an accelerator.
    template <class Key>
    const AcceleratorUse& acceleratorWithMost(Key key) const
    {
        return *std::ranges::max_element(accelerators, {}, key);
    }
    std::string_view nameOf(const AcceleratorUse& use) const { return profile.strings[use.name]; }

    /// By type, the ops that compute on the host although there is an accelerator, and that start no work on it.
    const std::map<StringId, Figures>& hostOnlyTypes() const { return m_hostOnlyTypes; }

    struct HostWait {
        Ticks waited = 0;
        /// Waiting costs nothing while the accelerator has work, so this is no more than its idle time.
        Ticks atStake = 0;
        Link link;
    };
    /// The wall time in which any host thread is in an op of this kind.
    HostWait hostTimeIn(WorkKind kind) const;

    /// Such as `3.00ms a step (25% of the wall time)`.
    std::string describeWallTime(Ticks ticks) const;
    /// Such as `3 such ops take 3.00ms a step, 25% of all op time.`
    std::string describeOps(const Figures& figures) const;
    Link linkToTypes(const std::set<StringId>& types) const;

private:
    std::shared_ptr<const Column<OpId, Figures>> m_opFigures;
    Figures m_allOps;
    std::map<StringId, Figures> m_hostOnlyTypes;
};

inline std::string wholePercent(double share)
{
    return units::percent(share, 0);
}

} // namespace opscope
