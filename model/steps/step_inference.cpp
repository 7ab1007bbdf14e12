#include "steps/step_inference.h"

#include "base/memo.h"
#include "base/text.h"
#include "passes/short_names.h"
#include "passes/work_names.h"
#include "steps/found_steps.h"
#include "steps/repeating_work.h"
#include "steps/step_names.h"

#include <fmt/format.h>

#include <map>

namespace opscope {
namespace {

/// Lists the kinds of slice that may mark steps, from the best evidence to the weakest.
enum class MarkerKind : std::uint8_t { Serving, Annotation, Optimizer, ModuleCall, JittedCall, GraphLaunch, None };

/// Holds the slices that have one kind of marker and one name, and so might together mark the steps.
struct Candidate {
    MarkerKind kind = MarkerKind::None;
    StringId name;
    std::vector<SliceId> slices;
    Wide time = 0;
};

MarkerKind markerKindOfAnnotation(std::string_view name)
{
    if (kindOfServingStep(name) != StepKind::Plain)
        return MarkerKind::Serving;
    if (name.starts_with("Optimizer.step#"))
        return MarkerKind::Optimizer;
    return mayNameStep(name) ? MarkerKind::Annotation : MarkerKind::None;
}

MarkerKind markerKindOf(const Profile& profile, SliceId slice)
{
    const std::string_view name = profile.strings[profile.slices.name[slice]];
    if (profile.hasRole(slice, OpRole::Annotation))
        return markerKindOfAnnotation(name);
    if (profile.hasRole(slice, OpRole::RuntimeCall))
        return purposeOfCall(name) == CallPurpose::StartGraph ? MarkerKind::GraphLaunch : MarkerKind::None;
    if (name.starts_with("PjitFunction("))
        return callsOneJaxPrimitive(name) ? MarkerKind::None : MarkerKind::JittedCall;
    return name.starts_with("nn.Module: ") ? MarkerKind::ModuleCall : MarkerKind::None;
}

/// Returns the candidates, with the best first. Within one kind of marker, the best is the one with the most time,
/// which is the outermost.
std::vector<Candidate> candidatesOf(const Profile& profile)
{
    const Slices& slices = profile.slices;
    std::map<std::pair<MarkerKind, StringId>, Candidate> byName;
    Memo<StringId, MarkerKind> kinds;
    for (const SliceId slice : slices.ids()) {
        const bool isAnnotation = profile.hasRole(slice, OpRole::Annotation);
        const bool mayMark =
            isAnnotation || profile.hasRole(slice, OpRole::RuntimeCall) ||
            (slices.kind[slice] == SliceKind::Drawn && profile.deviceOf(slice).role == DeviceRole::Host);
        const MarkerKind kind =
            mayMark ? kinds.get(slices.name[slice], [&] { return markerKindOf(profile, slice); }) : MarkerKind::None;
        if (kind == MarkerKind::None)
            continue;
        // An annotation's type has no counts in it, and a server's prefill and decode steps belong together.
        const StringId name = slices.op[slice] ? profile.ops[slices.op[slice]].type : slices.name[slice];
        Candidate& candidate = byName[{kind, kind == MarkerKind::Serving ? StringId() : name}];
        candidate.kind = kind;
        candidate.name = name;
        candidate.slices.push_back(slice);
        candidate.time += slices.duration[slice];
    }

    std::vector<Candidate> candidates;
    for (auto& entry : byName)
        candidates.push_back(std::move(entry.second));
    std::ranges::stable_sort(candidates, {}, [](const Candidate& each) { return std::pair(each.kind, -each.time); });
    return candidates;
}

/// Judges markers by how many of one rank's ops they hold.
class OpCounts {
public:
    OpCounts(const Profile& profile, RankId rank) : m_slices(profile.slices)
    {
        for (const SliceId slice : m_slices.ids()) {
            const bool isWork = m_slices.kind[slice] == SliceKind::Cpu && !profile.hasRole(slice, OpRole::Annotation);
            if (isWork && profile.rankOf(slice) == rank)
                m_starts.push_back(m_slices.start[slice]);
        }
        std::stable_sort(m_starts.begin(), m_starts.end());
    }

    /// Says whether the markers hold enough ops to be steps. At least half of the rank's ops must start between the
    /// first marker's start and the last one's end, and at least `share` of those must start inside a marker.
    bool isHeldBy(const std::vector<SliceId>& markers, double share) const
    {
        double inside = 0;
        for (const SliceId marker : markers)
            inside += countIn(m_slices.start[marker], m_slices.end(marker));
        const double spanned = countIn(m_slices.start[markers.front()], m_slices.end(markers.back()));
        return 2 * spanned >= static_cast<double>(m_starts.size()) && inside >= share * spanned;
    }

private:
    double countIn(Ticks from, Ticks to) const
    {
        return static_cast<double>(std::ranges::lower_bound(m_starts, to) - std::ranges::lower_bound(m_starts, from));
    }

    const Slices& m_slices;
    std::vector<Ticks> m_starts;
};

struct Rule {
    StepShape shape;
    /// The share of the ops that the markers themselves must hold. If it is none, the ops are not counted at all.
    std::optional<double> heldShare;
    std::string_view description;
};

Rule ruleFor(MarkerKind kind)
{
    switch (kind) {
    case MarkerKind::Serving:
        return {StepShape::Serving, std::nullopt, "the server's annotation"};
    case MarkerKind::Annotation:
        return {StepShape::Around, 0.8, "the repeating annotation"};
    case MarkerKind::Optimizer:
        return {StepShape::Closing, std::nullopt, "a loop that ends with"};
    case MarkerKind::ModuleCall:
        return {StepShape::Opening, 0.5, "a loop that starts with"};
    default:
        // The work of a jitted function or a graph runs elsewhere, after its call has returned.
        return {StepShape::Opening, 0.0, "a loop that starts with"};
    }
}

/// Says whether the markers all lie in one call of a module, or in one annotation that is named as a single step is.
/// They are then its pieces.
bool areInOneStep(const Profile& profile, const std::vector<SliceId>& markers)
{
    const Slices& slices = profile.slices;
    for (const SliceId slice :
         IdRange<SliceId>{profile.lanes[slices.lane[markers.front()]].slices.first, markers.front().index}) {
        if (slices.end(slice) < slices.end(markers.back()))
            continue;
        const std::string_view name = profile.strings[slices.name[slice]];
        if (profile.hasRole(slice, OpRole::Annotation) ? namesOneStep(name) : name.starts_with("nn.Module: "))
            return true;
    }
    return false;
}

/// Says whether the thread was recorded to do a notable amount of work between the markers.
bool worksBetween(const Slices& slices, const std::vector<SliceId>& markers)
{
    constexpr Wide kNotableFraction = 20;
    Wide inside = 0;
    Wide between = 0;
    for (std::size_t next = 1; next < markers.size(); ++next) {
        inside += slices.duration[markers[next - 1]];
        Ticks now = slices.end(markers[next - 1]);
        for (const SliceId slice : IdRange<SliceId>{markers[next - 1].index, markers[next].index}) {
            if (slices.start[slice] >= now && slices.end(slice) <= slices.start[markers[next]]) {
                between += slices.duration[slice];
                now = slices.end(slice);
            }
        }
    }
    return between > inside / kNotableFraction;
}

/// Returns the launches of the graph that opens each turn, where a turn launches several graphs one after the other.
std::vector<SliceId> firstOfEachTurn(const Profile& profile, const std::vector<SliceId>& launches)
{
    // A graph is known by the number of its kernels and the name of the first.
    std::map<SliceId, std::pair<std::int64_t, StringId>> graphs;
    for (const SliceId launch : launches)
        graphs[launch] = {};
    for (const SliceId slice : profile.slices.ids()) {
        const SliceId launch = profile.slices.launcher[slice];
        const auto graph = launch ? graphs.find(launch) : graphs.end();
        if (graph != graphs.end() && graph->second.first++ == 0)
            graph->second.second = profile.kernelNameOf(slice);
    }
    std::map<RankId, SliceId> firstOfRank;
    std::vector<SliceId> firsts;
    for (const SliceId launch : launches) {
        if (graphs[launch] == graphs[firstOfRank.try_emplace(profile.rankOf(launch), launch).first->second])
            firsts.push_back(launch);
    }
    return firsts;
}

/// Makes the turns of work that repeats the steps, and returns whether there are any.
bool inferFromOrderOfWork(Profile& profile)
{
    const std::vector<SliceId> starts = startsOfRepeatingWork(profile);
    if (starts.empty())
        return false;
    const SliceId first = starts.front();
    const StepMarkers markers = outermostOnOneThread(profile, starts);
    if (areInOneStep(profile, markers[profile.rankOf(first)]))
        return false;
    const std::string_view name = profile.strings[profile.slices.name[first]];
    const bool isKernel = profile.slices.kind[first] == SliceKind::Accelerator;
    replaceSteps(profile, markers, StepShape::Opening,
                 {StepSource::Kind::Inferred,
                  "work that repeats, starting with " + (isKernel ? shortKernelName(name) : std::string(name))});
    return true;
}

} // namespace

void inferSteps(Profile& profile)
{
    constexpr int kMostTriedOfOneKind = 8;
    const bool isOfProgram = profile.runsPython || profile.slices.any(SliceKind::Accelerator);
    if (!profile.steps.empty() || profile.mean == Mean::PerOp || !isOfProgram || profile.hasStatedStartUp)
        return;

    std::map<MarkerKind, int> triedCounts;
    std::map<RankId, OpCounts> opCounts;
    bool hasTriedOrder = false;
    for (Candidate& candidate : candidatesOf(profile)) {
        const bool isOfGraphs = candidate.kind == MarkerKind::GraphLaunch;
        // One turn may launch many graphs, which only the order of all its work can show.
        if (isOfGraphs && !std::exchange(hasTriedOrder, true) && inferFromOrderOfWork(profile))
            return;
        if (isOfGraphs)
            candidate.slices = firstOfEachTurn(profile, candidate.slices);
        // A server's annotation is known to be a step, and needs no repeat to show that.
        const std::size_t fewest = candidate.kind == MarkerKind::Serving ? 1 : 2;
        if (candidate.slices.size() < fewest || ++triedCounts[candidate.kind] > kMostTriedOfOneKind)
            continue;
        const StepMarkers markers = outermostOnOneThread(profile, candidate.slices);
        const RankId rank = profile.rankOf(candidate.slices.front());
        const Rule rule = ruleFor(candidate.kind);
        if (markers[rank].size() < fewest || (isOfGraphs && areInOneStep(profile, markers[rank])))
            continue;
        if (rule.heldShare &&
            !opCounts.try_emplace(rank, profile, rank).first->second.isHeldBy(markers[rank], *rule.heldShare))
            continue;

        const bool isPreceded = rule.shape == StepShape::Around && worksBetween(profile.slices, markers[rank]);
        replaceSteps(
            profile, markers, isPreceded ? StepShape::Preceded : rule.shape,
            {StepSource::Kind::Inferred, fmt::format("{} {}", rule.description, profile.strings[candidate.name])});
        return;
    }
    if (!hasTriedOrder)
        inferFromOrderOfWork(profile);
}

} // namespace opscope
