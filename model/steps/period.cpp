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

bool setsAnythingApart(const Profile& profile)
{
    return !std::ranges::all_of(profile.steps, &Step::isSteady) ||
           std::ranges::any_of(profile.ranks,
                               [](const Rank& rank) { return !rank.startUp.empty() || !rank.profilersOwn.empty(); });
}

} // namespace

bool offersSteadyStep(const Profile& profile)
{
    return (profile.mean == Mean::PerStep && !profile.steps.empty()) || setsAnythingApart(profile);
}

Intervals setApartTimeOf(const Rank& rank)
{
    Intervals both = rank.startUp;
    both.insert(both.end(), rank.profilersOwn.begin(), rank.profilersOwn.end());
    return unionOf(std::move(both));
}

Period::Period(const Profile& profile, StepChoice choice, const std::optional<TimeRange>& range)
    : m_profile(profile), m_choice(choice), m_hasRange(range.has_value())
{
    if (choice.kind == Kind::Default)
        m_choice.kind = profile.mean == Mean::PerOp ? Kind::Mean : Kind::All;
    if (isSteady() && !setsAnythingApart(profile))
        m_choice.kind = Kind::Mean;
    if (range && m_choice.isMean())
        m_choice.kind = Kind::All;
    if (choice.kind == Kind::One) {
        m_step = profile.steps.find(choice.number);
        if (!m_step)
            refuseStep(profile, choice.number);
    }
    m_holdsAllSteps = m_choice.kind == Kind::Mean || m_choice.kind == Kind::All;
    m_averagesPerOp = m_choice.kind == Kind::Mean && profile.mean == Mean::PerOp;
    const bool isMeanOfSteps = m_choice.isMean() && !m_averagesPerOp && !profile.steps.empty();
    m_holdsSteplessWork = m_choice.kind != Kind::One && !isMeanOfSteps;

    if (range) {
        const auto ticks = [&](Wide picos) {
            return static_cast<Ticks>(std::clamp<Wide>(picos / profile.picosPerTick(), -1, profile.end + 1));
        };
        m_from = ticks(range->fromPicos);
        m_to = ticks(range->toPicos);
        clipNestedSlices();
    }
    if (isSteady())
        clipSetApartTime();
}

void Period::clipSetApartTime()
{
    const Slices& slices = m_profile.slices;
    Column<RankId, IntervalSet> setApart;
    for (const Rank& rank : m_profile.ranks)
        setApart.emplace_back(setApartTimeOf(rank));
    for (const Lane& lane : m_profile.lanes) {
        const Device& device = m_profile.devices[lane.device];
        const IntervalSet& cut = setApart[device.rank];
        if (cut.all().empty() || device.role != DeviceRole::Host || !lane.nests)
            continue;
        const auto clip = [&](SliceId slice, Interval time) {
            if (const Ticks ticks = cut.covered(time); ticks > 0) {
                Ticks& left = m_clipped.try_emplace(slice.index, slices.self[slice]).first->second;
                left = std::max<Ticks>(left - ticks, 0);
            }
        };
        sweepInnermost(slices, lane.slices, cut.all().front().start, cut.all().back().end, clip);
    }
}

Ticks Period::selfWithoutSetApart(SliceId slice) const
{
    const auto found = m_clipped.find(slice.index);
    return found == m_clipped.end() ? m_profile.slices.self[slice] : found->second;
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
    const bool dividesLast = m_choice.isMean() && !m_averagesPerOp && !m_profile.steps.empty();
    return {m_profile.ticksPerMicro, dividesLast ? stepCount() : 1};
}

std::string Period::description() const
{
    const std::string steps = units::counted(stepCount(), isSteady() ? "steady step" : "step");
    if (m_hasRange)
        return "the chosen time range";
    if (m_choice.kind == Kind::One)
        return fmt::format("step {}", m_choice.number);
    if (m_choice.kind == Kind::Stepless)
        return "outside all steps";
    if (isSteady() && m_profile.steps.empty())
        return "the recording without its start-up";
    if (m_choice.kind == Kind::All || m_profile.steps.empty())
        return "whole recording";
    if (m_averagesPerOp && m_profile.steps.size() == 1)
        return fmt::format("step {}", m_profile.steps.front().number);
    return m_averagesPerOp ? fmt::format("mean of {}, each op over those it ran in", steps) : "mean of " + steps;
}

} // namespace opscope
