#include "steps/start_up.h"

#include "base/memo.h"
#include "base/statistics.h"
#include "passes/work_names.h"
#include "profile/intervals.h"
#include "steps/step_times.h"

#include <absl/container/flat_hash_map.h>
#include <re2/re2.h>

#include <set>

namespace opscope {
namespace {

/// A call into the driver takes microseconds once all is set up. One that takes this long, while the accelerator has
/// nothing to do, creates a context or loads a library.
constexpr double kSlowCallMicros = 1000;

Interval timeOf(const Slices& slices, SliceId slice)
{
    return {slices.start[slice], slices.end(slice)};
}

/// Says whether the first step is slow as every n-th step is, for some n that the recording holds at least twice.
bool startsPattern(const std::vector<double>& micros, double usual)
{
    const auto isAsSlow = [&](double each) { return each - usual > (micros.front() - usual) / 3; };
    const auto distance =
        static_cast<std::size_t>(std::find_if(micros.begin() + 1, micros.end(), isAsSlow) - micros.begin());
    if (distance < 2 || 2 * distance > micros.size())
        return false;
    for (std::size_t position = 0; position < micros.size(); position += distance) {
        if (!isAsSlow(micros[position]))
            return false;
    }
    return true;
}

/// Returns how many of the leading steps are clearly slower than the rest. They are at most half of all steps.
std::size_t countSlowLeaders(const std::vector<double>& micros)
{
    constexpr double kClearlySlower = 1.25;
    constexpr double kAlike = 1.15;
    const std::size_t half = micros.size() / 2;
    if (half == 0)
        return 0;
    const double usual = medianOf(std::vector(micros.begin() + static_cast<std::ptrdiff_t>(half), micros.end()));
    if (startsPattern(micros, usual))
        return 0;
    std::size_t count = 0;
    while (count < half && micros[count] > kClearlySlower * usual)
        ++count;

    // A slow step that recurs later is part of the program's pattern. One later step that is far slower is not.
    std::multiset<double> rest(micros.begin() + static_cast<std::ptrdiff_t>(count), micros.end());
    for (; count > 0; rest.insert(micros[--count])) {
        const double leader = micros[count - 1];
        const auto reaching = rest.lower_bound(leader / kAlike);
        if (reaching == rest.end() || (*reaching > kAlike * leader && std::next(reaching) == rest.end()))
            break;
    }
    return count;
}

/// Returns the most by which a step without the profiler was slower than the usual one. It is 0 if none were timed.
double worstUnprofiledExcessMicros(const Profile& profile)
{
    std::vector<double> micros;
    for (const Rank& rank : profile.ranks) {
        for (const std::vector<double>& run : rank.unprofiledMicros)
            micros.insert(micros.end(), run.begin(), run.end());
    }
    return micros.empty() ? 0 : std::ranges::max(micros) - medianOf(micros);
}

void markSlowLeaders(Profile& profile)
{
    // A prefill's time follows the length of its prompts, so only the other steps are set against each other.
    std::vector<StepTime> steps = stepTimesOf(profile);
    std::erase_if(steps, [](const StepTime& step) { return step.kind == StepKind::Prefill; });
    std::vector<double> micros;
    micros.reserve(steps.size());
    for (const StepTime& step : steps)
        micros.push_back(step.wallMicros);
    const std::size_t count = countSlowLeaders(micros);
    // The steps that were timed without the profiler may show that such a stall recurs.
    if (const double excess = worstUnprofiledExcessMicros(profile);
        count > 0 && excess > 0 && excess > (micros.front() - medianOf(micros)) / 2)
        return;
    for (const StepTime& step : std::span(steps).first(count))
        profile.steps[step.id].isSteady = false;
}

/// Holds the slices of one rank that may be costs of starting up, each kind of cost by itself.
struct Suspects {
    Intervals loading;
    Intervals compiling;
    Intervals profiler;
    std::vector<SliceId> slowCalls;
    std::vector<SliceId> allocations;

    bool empty() const
    {
        return loading.empty() && compiling.empty() && profiler.empty() && slowCalls.empty() && allocations.empty();
    }
};

/// Says whether some function has been compiled at least three times, as `Torch-Compiled Region: 0/2` does.
bool showsRecompiling(const Profile& profile)
{
    static const RE2 kLaterCompilation(R"(Torch-Compiled Region: \d+/([2-9]|\d\d+))");
    return std::ranges::any_of(
        *profile.ops, [&](const Op& op) { return RE2::FullMatch(profile.strings[op.type], kLaterCompilation); });
}

Column<RankId, Suspects> suspectsOf(const Profile& profile)
{
    const Slices& slices = profile.slices;
    Column<RankId, Suspects> ofRank(profile.ranks.size());
    for (const SliceId slice : slices.ids()) {
        const WorkKind work = slices.work[slice];
        if (work == WorkKind::Loading)
            ofRank[profile.rankOf(slice)].loading.push_back(timeOf(slices, slice));
        else if (work == WorkKind::Profiler)
            ofRank[profile.rankOf(slice)].profiler.push_back(timeOf(slices, slice));
        else if (work == WorkKind::Allocation && profile.hasRole(slice, OpRole::RuntimeCall))
            ofRank[profile.rankOf(slice)].allocations.push_back(slice);
        else if (work == WorkKind::Launch && profile.micros(slices.duration[slice]) >= kSlowCallMicros)
            ofRank[profile.rankOf(slice)].slowCalls.push_back(slice);
    }
    // Where no later step can show that the compiling ends, the count of compilations may show that it does not.
    const std::vector<SliceId> compilations = compilationsOf(profile);
    if (!compilations.empty() && (profile.steps.size() > 1 || !showsRecompiling(profile))) {
        for (const SliceId slice : compilations)
            ofRank[profile.rankOf(slice)].compiling.push_back(timeOf(slices, slice));
    }
    return ofRank;
}

/// Decides which of one rank's suspects are its start-up.
class StartUpFinder {
public:
    StartUpFinder(const Profile& profile, RankId rank, const std::vector<LaneId>& lanes)
        : m_profile(profile), m_slices(profile.slices), m_steps(profile.steps.of(rank))
    {
        Intervals busy;
        for (const LaneId lane : lanes) {
            for (const SliceId slice : profile.lanes[lane].slices) {
                if (m_slices.kind[slice] == SliceKind::Accelerator) {
                    busy.push_back(timeOf(m_slices, slice));
                    if (m_slices.work[slice] != WorkKind::Copy)
                        m_firstKernelStart = std::min(m_firstKernelStart, m_slices.start[slice]);
                } else if (m_slices.kind[slice] == SliceKind::Cpu && isOutermostOp(slice)) {
                    Ticks& first = m_firstStartOfType.try_emplace(typeOf(slice), m_slices.start[slice]).first->second;
                    first = std::min(first, m_slices.start[slice]);
                }
            }
        }
        m_busy = IntervalSet(std::move(busy));
    }

    /// Returns the parts of `times` in which no accelerator works. Time that an accelerator hides costs nothing.
    Intervals whileIdle(Intervals times) const { return without(unionOf(std::move(times)), m_busy.all()); }

    Intervals startUpAmong(const Suspects& suspects) const
    {
        Intervals firstCalls;
        for (const SliceId call : suspects.slowCalls) {
            if (isSlowWhileIdle(call) && isFirstOfItsType(outermostOpOf(call)))
                firstCalls.push_back(timeOf(m_slices, outermostOpOf(call)));
        }
        Intervals allocating;
        // Memory that is taken before any has been given back is taken for the first time.
        bool hasFreed = false;
        Memo<StringId, bool> isFree;
        for (const SliceId call : suspects.allocations) {
            const SliceId op = outermostOpOf(call);
            const bool precedesKernels = m_slices.start[call] < m_firstKernelStart;
            const bool frees = isFree.get(typeOf(call), [&] {
                return purposeOfCall(m_profile.strings[typeOf(call)]) == CallPurpose::FreeMemory;
            });
            // A library that sets itself up in its first call allocates there too, and the rest of that call is slow.
            if (op != call && isSlowWhileIdle(call) && isFirstOfItsType(op))
                allocating.push_back(timeOf(m_slices, op));
            else if (m_steps.size() > 1 || precedesKernels || (!frees && !hasFreed))
                allocating.push_back(timeOf(m_slices, call));
            else
                hasFreed = true;
        }

        Intervals all;
        for (const Intervals& ofOneKind : {suspects.loading, suspects.compiling, firstCalls, allocating})
            std::ranges::copy(onlyAtBeginning(unionOf(ofOneKind)), std::back_inserter(all));
        return whileIdle(std::move(all));
    }

private:
    StringId typeOf(SliceId slice) const { return m_profile.ops[m_slices.op[slice]].type; }

    bool isOutermostOp(SliceId slice) const
    {
        const SliceId parent = m_slices.parent[slice];
        return !parent || !m_profile.hasRole(parent, OpRole::Operator);
    }

    SliceId outermostOpOf(SliceId slice) const
    {
        while (!isOutermostOp(slice))
            slice = m_slices.parent[slice];
        return slice;
    }

    bool isFirstOfItsType(SliceId op) const { return m_firstStartOfType.at(typeOf(op)) == m_slices.start[op]; }

    bool isSlowWhileIdle(SliceId call) const
    {
        const Interval time = timeOf(m_slices, call);
        const Ticks idle = time.length() - m_busy.covered(time);
        return m_profile.micros(idle) >= kSlowCallMicros && idle > time.length() / 2;
    }

    /// Returns those of `costs` that come before the first step which is free of them. If no step is, the cost recurs,
    /// and only what precedes the steps is start-up. A single step cannot show that, so all of its costs count.
    Intervals onlyAtBeginning(Intervals costs) const
    {
        if (m_steps.size() < 2 || costs.empty())
            return costs;
        const IntervalSet all(costs);
        const auto firstFree = std::ranges::find_if(m_steps, [&](const RankStep& step) {
            return all.covered(Interval{step.extent.start, step.hostEnd}) == 0;
        });
        Ticks end = (firstFree == m_steps.end() ? m_steps.front() : *firstFree).extent.start;
        // A cost that is as large again later recurs too, although some steps are free of it.
        const Ticks firstStart = m_steps.front().extent.start;
        if (all.covered(Interval{end, m_steps.back().extent.end}) > all.covered(Interval{firstStart, end}))
            end = firstStart;
        std::erase_if(costs, [&](const Interval& cost) { return cost.start >= end; });
        return costs;
    }

    const Profile& m_profile;
    const Slices& m_slices;
    std::span<const RankStep> m_steps;
    IntervalSet m_busy{{}};
    Ticks m_firstKernelStart = std::numeric_limits<Ticks>::max();
    absl::flat_hash_map<StringId, Ticks> m_firstStartOfType;
};

} // namespace

std::vector<SliceId> compilationsOf(const Profile& profile)
{
    const Slices& slices = profile.slices;
    std::vector<SliceId> found;
    if (!slices.any(WorkKind::Compiling))
        return found;
    for (const Lane& lane : profile.lanes) {
        SliceId outermost;
        for (const SliceId slice : lane.slices) {
            const WorkKind work = slices.work[slice];
            if (work != WorkKind::Compiling && work != WorkKind::Dispatch)
                continue;
            if (!outermost || slices.start[slice] >= slices.end(outermost))
                outermost = slice;
            if (work == WorkKind::Compiling && (found.empty() || found.back() != outermost))
                found.push_back(outermost);
        }
    }
    return found;
}

void findStartUp(Profile& profile)
{
    // An export may hold nothing but a step of the start-up, which is then all that there is to show.
    if (!profile.hasStatedStartUp || std::ranges::none_of(profile.steps, &Step::isSteady)) {
        for (Step& step : profile.steps)
            step.isSteady = true;
    }
    if (!profile.hasStatedStartUp)
        markSlowLeaders(profile);
    profile.steps.steadyCountPerRank = profile.steps.countOf([](const Step& step) { return step.isSteady; });
    if (profile.hasStatedStartUp)
        return;

    const Column<RankId, Suspects> suspects = suspectsOf(profile);
    Column<RankId, std::vector<LaneId>> lanesOfRank(profile.ranks.size());
    for (const LaneId lane : profile.lanes.ids())
        lanesOfRank[profile.devices[profile.lanes[lane].device].rank].push_back(lane);
    for (const RankId id : profile.ranks.ids()) {
        Rank& rank = profile.ranks[id];
        rank.startUp = rank.profilersOwn = {};
        if (suspects[id].empty())
            continue;
        const StartUpFinder finder(profile, id, lanesOfRank[id]);
        rank.profilersOwn = finder.whileIdle(suspects[id].profiler);
        rank.startUp = without(finder.startUpAmong(suspects[id]), rank.profilersOwn);
    }
}

SetApartTime measureSetApartTime(const Profile& profile)
{
    SetApartTime time;
    const auto rankCount = static_cast<double>(profile.ranks.size());
    for (const RankId id : profile.ranks.ids()) {
        const Rank& rank = profile.ranks[id];
        Intervals startUp = rank.startUp;
        for (const RankStep& step : profile.steps.of(id)) {
            if (!profile.steps[step.step].isSteady)
                startUp.push_back(step.window);
        }
        const IntervalSet withoutProfiler(without(unionOf(std::move(startUp)), rank.profilersOwn));
        time.startUpMicros += profile.micros(withoutProfiler.length()) / rankCount;
        time.profilerMicros += profile.micros(IntervalSet(rank.profilersOwn).length()) / rankCount;
    }
    return time;
}

} // namespace opscope
