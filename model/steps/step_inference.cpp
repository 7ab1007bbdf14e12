#include "steps/step_inference.h"

#include "base/memo.h"
#include "base/text.h"
#include "passes/work_names.h"
#include "steps/found_steps.h"
#include "steps/step_names.h"

#include <fmt/format.h>

#include <map>

namespace opscope {
namespace {

/// What may mark steps, from the best evidence to the weakest.
enum class Sign : std::uint8_t { Serving, Annotation, Optimizer, ModuleCall, GraphLaunch, None };

/// The runs of one sign and name.
struct Candidate {
    Sign sign = Sign::None;
    StringId name;
    std::vector<RunId> runs;
    Wide time = 0;
};

Sign signOfAnnotation(std::string_view name)
{
    if (kindOfServingStep(name) != StepKind::Plain)
        return Sign::Serving;
    if (name.starts_with("Optimizer.step#"))
        return Sign::Optimizer;
    return mayNameStep(name) ? Sign::Annotation : Sign::None;
}

Sign signOf(const Profile& profile, RunId run)
{
    const std::string_view name = profile.strings[profile.runs.name[run]];
    if (profile.hasRole(run, OpRole::Annotation))
        return signOfAnnotation(name);
    if (profile.hasRole(run, OpRole::RuntimeCall))
        return purposeOfCall(name) == CallPurpose::StartGraph ? Sign::GraphLaunch : Sign::None;
    return name.starts_with("nn.Module: ") || name.starts_with("PjitFunction(") ? Sign::ModuleCall : Sign::None;
}

/// The best first. Among those of one sign, that is the one with the most time, which is the outermost.
std::vector<Candidate> candidatesOf(const Profile& profile)
{
    const Runs& runs = profile.runs;
    std::map<std::pair<Sign, StringId>, Candidate> byName;
    Memo<StringId, Sign> signs;
    for (const RunId run : runs.ids()) {
        const bool isAnnotation = profile.hasRole(run, OpRole::Annotation);
        const bool mayMark = isAnnotation || profile.hasRole(run, OpRole::RuntimeCall) ||
                             (runs.kind[run] == RunKind::Drawn && profile.deviceOf(run).role == DeviceRole::Host);
        const Sign sign = mayMark ? signs.get(runs.name[run], [&] { return signOf(profile, run); }) : Sign::None;
        if (sign == Sign::None)
            continue;
        // An annotation's type has no counts in it, and a server's prefill and decode steps belong together.
        const StringId name = runs.op[run] ? profile.ops[runs.op[run]].type : runs.name[run];
        Candidate& candidate = byName[{sign, sign == Sign::Serving ? StringId() : name}];
        candidate.sign = sign;
        candidate.name = name;
        candidate.runs.push_back(run);
        candidate.time += runs.duration[run];
    }

    std::vector<Candidate> candidates;
    for (auto& entry : byName)
        candidates.push_back(std::move(entry.second));
    std::ranges::stable_sort(candidates, {}, [](const Candidate& each) { return std::pair(each.sign, -each.time); });
    return candidates;
}

/// Judges markers by the ops of one rank that they hold.
class OpCounts {
public:
    OpCounts(const Profile& profile, RankId rank) : m_runs(profile.runs)
    {
        for (const RunId run : m_runs.ids()) {
            const bool isWork = m_runs.kind[run] == RunKind::Cpu && !profile.hasRole(run, OpRole::Annotation);
            if (isWork && profile.rankOf(run) == rank)
                m_starts.push_back(m_runs.start[run]);
        }
        std::stable_sort(m_starts.begin(), m_starts.end());
    }

    /// The markers must repeat through half of the recording's ops, and hold `share` of those that they repeat through.
    bool isHeldBy(const std::vector<RunId>& markers, double share) const
    {
        double inside = 0;
        for (const RunId marker : markers)
            inside += countIn(m_runs.start[marker], m_runs.end(marker));
        const double spanned = countIn(m_runs.start[markers.front()], m_runs.end(markers.back()));
        return 2 * spanned >= static_cast<double>(m_starts.size()) && inside >= share * spanned;
    }

private:
    double countIn(Ticks from, Ticks to) const
    {
        return static_cast<double>(std::ranges::lower_bound(m_starts, to) - std::ranges::lower_bound(m_starts, from));
    }

    const Runs& m_runs;
    std::vector<Ticks> m_starts;
};

struct Rule {
    StepShape shape;
    /// The share of the ops that the markers themselves must hold; none if they need hold none.
    std::optional<double> heldShare;
    std::string_view description;
};

Rule ruleFor(Sign sign)
{
    switch (sign) {
    case Sign::Serving:
        return {StepShape::Serving, std::nullopt, "the server's annotation"};
    case Sign::Annotation:
        return {StepShape::Around, 0.8, "the repeating annotation"};
    case Sign::Optimizer:
        return {StepShape::Closing, std::nullopt, "a loop that ends with"};
    case Sign::ModuleCall:
        return {StepShape::Opening, 0.5, "a loop that starts with"};
    default:
        return {StepShape::Opening, 0.0, "a loop that starts with"};
    }
}

} // namespace

void inferSteps(Profile& profile)
{
    constexpr int kMostTriedOfOneSign = 8;
    if (!profile.steps.empty() || !profile.runsPython)
        return;

    std::map<Sign, int> triedCounts;
    std::map<RankId, OpCounts> opCounts;
    for (const Candidate& candidate : candidatesOf(profile)) {
        if (candidate.runs.size() < 2 || ++triedCounts[candidate.sign] > kMostTriedOfOneSign)
            continue;
        const StepMarkers markers = outermostOnOneThread(profile, candidate.runs);
        const RankId rank = profile.rankOf(candidate.runs.front());
        const Rule rule = ruleFor(candidate.sign);
        if (markers[rank].size() < 2)
            continue;
        if (rule.heldShare &&
            !opCounts.try_emplace(rank, profile, rank).first->second.isHeldBy(markers[rank], *rule.heldShare))
            continue;

        replaceSteps(
            profile, markers, rule.shape,
            {StepSource::Kind::Inferred, fmt::format("{} {}", rule.description, profile.strings[candidate.name])});
        return;
    }
}

} // namespace opscope
