#include "steps/period.h"

#include "base/errors.h"
#include "base/units.h"
#include "profile/self_time.h"

#include <fmt/format.h>

#include <algorithm>
#include <fmt/ranges.h>

namespace opscope {
namespace {

using Kind = StepChoice::Kind;

[[noreturn]] void refuseStep(const Profile& profile, std::int64_t number)
{
    constexpr std::size_t kMostListed = 20;
    if (profile.steps.empty())
        throw UsageError(fmt::format("there is no step {}; this profile has no steps", number));
    std::vector<std::string> listed;
    for (const Step& step : std::span(profile.steps).first(std::min(profile.steps.size(), kMostListed)))
        listed.push_back(std::to_string(step.number));
    if (profile.steps.size() > kMostListed + 1)
        listed.emplace_back("...");
    if (profile.steps.size() > kMostListed)
        listed.push_back(std::to_string(profile.steps.back().number));
    throw UsageError(fmt::format("there is no step {}; the steps are {}", number, fmt::join(listed, ", ")));
}

} // namespace

Period::Period(const Profile& profile, StepChoice choice, const std::optional<TimeRange>& range)
    : m_profile(profile), m_choice(choice), m_hasRange(range.has_value())
{
    if (choice.kind == Kind::Default)
        m_choice.kind = profile.mean == Mean::PerOp ? Kind::Mean : Kind::All;
    if (range && m_choice.kind == Kind::Mean)
        m_choice.kind = Kind::All;
    if (choice.kind == Kind::One) {
        m_step = profile.steps.find(choice.number);
        if (!m_step)
            refuseStep(profile, choice.number);
    }
    m_holdsAllSteps = m_choice.kind == Kind::Mean || m_choice.kind == Kind::All;
    m_averagesPerOp = m_choice.kind == Kind::Mean && profile.mean == Mean::PerOp;
    const bool isMeanOfSteps = m_choice.kind == Kind::Mean && !m_averagesPerOp && !profile.steps.empty();
    m_holdsSteplessWork = m_choice.kind != Kind::One && !isMeanOfSteps;

    if (range) {
        const auto ticks = [&](Wide picos) {
            return static_cast<Ticks>(std::clamp<Wide>(picos / profile.picosPerTick(), -1, profile.end + 1));
        };
        m_from = ticks(range->fromPicos);
        m_to = ticks(range->toPicos);
        clipNestedSlices();
    }
}

void Period::clipNestedSlices()
{
    const Slices& slices = m_profile.slices;
    for (const Lane& lane : m_profile.lanes) {
        sweepSelfTime(slices, lane.slices, m_from, m_to, [&](SliceId slice, Ticks ticks) {
            if (slices.self[slice] != slices.duration[slice] &&
                (slices.start[slice] < m_from || slices.end(slice) > m_to))
                m_clipped[slice.index] += ticks;
        });
    }
}

Ticks Period::selfInRange(SliceId slice) const
{
    const Slices& slices = m_profile.slices;
    if (slices.start[slice] >= m_from && slices.end(slice) <= m_to)
        return slices.self[slice];
    if (slices.self[slice] == slices.duration[slice])
        return std::min(slices.end(slice), m_to) - std::max(slices.start[slice], m_from);
    const auto found = m_clipped.find(slice.index);
    return found == m_clipped.end() ? 0 : std::min(found->second, slices.self[slice]);
}

Scale Period::scale() const
{
    const bool dividesLast = m_choice.kind == Kind::Mean && !m_averagesPerOp && !m_profile.steps.empty();
    return {m_profile.ticksPerMicro, dividesLast ? static_cast<std::int64_t>(m_profile.steps.countPerRank) : 1};
}

std::string Period::description() const
{
    const std::string steps = units::counted(static_cast<std::int64_t>(m_profile.steps.countPerRank), "step");
    if (m_hasRange)
        return "the chosen time range";
    if (m_choice.kind == Kind::One)
        return fmt::format("step {}", m_choice.number);
    if (m_choice.kind == Kind::Stepless)
        return "outside all steps";
    if (m_choice.kind == Kind::All || m_profile.steps.empty())
        return "whole recording";
    if (m_averagesPerOp && m_profile.steps.size() == 1)
        return fmt::format("step {}", m_profile.steps.front().number);
    return m_averagesPerOp ? fmt::format("mean of {}, each op over those it ran in", steps) : "mean of " + steps;
}

} // namespace opscope
