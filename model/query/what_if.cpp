#include "query/what_if.h"

#include "base/parallel.h"
#include "profile/frames.h"
#include "query/figures/wall_figures.h"
#include "query/rows/row_tests.h"
#include "schedule/replay.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>
#include <map>

namespace opscope {
namespace {

/// Returns a view's whole tree, from the top down, with nothing filtered out or folded.
Report unfiltered(const Question& question, const View* view, bool mergesRepeats, const Progress& progress)
{
    Options options;
    options.mergeRepeats = mergesRepeats;
    options.openRepeats = question.options.openRepeats;
    options.sourceText = question.options.showsSource();
    // The figures play no part here. The question's own step is cheapest, since its figures are already cached.
    options.step = question.options.step;
    return {measureTree(question.index, view, options, progress), options};
}

/// Multiplies the factor of each node that `whatIf` matches, and of all below it. Says whether any node matched.
bool applyToNodes(const Report& report, const WhatIf& whatIf, Column<NodeId, double>& factors, const Progress& progress)
{
    const ViewTree& tree = *report.tree;
    NameTest matches(report, {whatIf.regex});
    bool matchesAny = false;
    for (NodeId node(1); node.index < tree.nodes.size();) {
        progress.check();
        if (!matches(node)) {
            ++node.index;
            continue;
        }
        matchesAny = true;
        for (const std::uint32_t end = tree.nodes[node].end; node.index < end; ++node.index)
            factors[node] *= whatIf.factor;
    }
    return matchesAny;
}

/// Returns for each rank whether its name matches `regex`, or all ranks if that is empty.
Column<RankId, bool> ranksNamedBy(const Profile& profile, const std::string& regex)
{
    const RegexList names({regex});
    Column<RankId, bool> isNamed;
    for (const RankId rank : profile.ranks.ids())
        isNamed.push_back(regex.empty() || names.matches(profile.rankTitle(rank)));
    return isNamed;
}

bool isAnyNamed(const Column<RankId, bool>& ranks)
{
    return std::find(ranks.begin(), ranks.end(), true) != ranks.end();
}

/// Turns a question's what-ifs into the factors of a scenario.
class ScenarioBuilder {
public:
    ScenarioBuilder(const Question& question, const Progress& progress)
        : m_question(question), m_profile(question.index->profile()), m_progress(progress),
          m_graph(dependenciesOf(*question.index, progress)), m_scenario(m_graph)
    {
    }

    /// Applies what-ifs that name rows of `view` on the ranks that `ranks` names.
    void apply(const View* view, const std::string& ranks, const std::vector<WhatIf>& whatIfs)
    {
        const Column<RankId, bool> isChanged = ranksNamedBy(m_profile, ranks);
        if (!ranks.empty() && !isAnyNamed(isChanged))
            m_unmatched.push_back("@" + ranks);
        if (view->rows == View::Rows::Ranks)
            return applyToRanks(whatIfs, isChanged);
        // What names none of the view's own rows may name a row of merged repeats.
        std::vector<WhatIf> rest = applyToRows(unfiltered(m_question, view, false, m_progress), whatIfs, isChanged);
        if (!rest.empty() && view->mergesRepeats && m_question.options.mergeRepeats)
            rest = applyToRows(unfiltered(m_question, view, true, m_progress), rest, isChanged);
        for (const WhatIf& whatIf : rest)
            m_unmatched.push_back(whatIf.regex);
    }

    const Scenario& scenario() const { return m_scenario; }
    /// Returns the regexes that have matched no row or rank.
    const std::vector<std::string>& unmatched() const { return m_unmatched; }

private:
    template <class FactorOf>
    void scale(const Column<RankId, bool>& isChanged, FactorOf factorOf)
    {
        constexpr double kLargestFactor = 1e9;
        for (const Resource& resource : m_graph.resources) {
            for (const PieceId piece : isChanged[resource.rank] ? resource.pieces : IdRange<PieceId>()) {
                m_progress.check();
                if (const double factor = factorOf(m_graph.pieces[piece].owner, resource); factor != 1)
                    m_scenario.factors[piece] =
                        static_cast<float>(std::min(m_scenario.factors[piece] * factor, kLargestFactor));
            }
        }
    }

    /// A rank's row stands for all of its work but its transfers, which are the network's.
    void applyToRanks(const std::vector<WhatIf>& whatIfs, const Column<RankId, bool>& isChanged)
    {
        for (const WhatIf& whatIf : whatIfs) {
            const Column<RankId, bool> isNamed = ranksNamedBy(m_profile, whatIf.regex);
            if (!isAnyNamed(isNamed))
                m_unmatched.push_back(whatIf.regex);
            scale(isChanged, [&](const Owner& owner, const Resource& resource) {
                return isNamed[resource.rank] && owner.activity != Activity::Communication ? whatIf.factor : 1;
            });
        }
    }

    /// Returns the what-ifs that match no row of the report.
    std::vector<WhatIf> applyToRows(const Report& report, const std::vector<WhatIf>& whatIfs,
                                    const Column<RankId, bool>& isChanged)
    {
        std::vector<WhatIf> unmatched;
        Column<NodeId, double> factors(report.tree->nodes.size(), 1);
        for (const WhatIf& whatIf : whatIfs) {
            if (!applyToNodes(report, whatIf, factors, m_progress))
                unmatched.push_back(whatIf);
        }
        const OwnerPlaces places(report, m_progress);
        scale(isChanged, [&](const Owner& owner, const Resource& resource) {
            // In an XSpace, the host's time in a launch belongs to the kernel. A faster kernel does not make its launch
            // any faster.
            const bool isLaunch =
                resource.isThread() && owner.slice && m_profile.slices.kind[owner.slice] == SliceKind::Accelerator;
            return isLaunch && report.view->splitsOps() ? 1 : factors[places.of(owner, resource.rank)];
        });
        return unmatched;
    }

    const Question& m_question;
    const Profile& m_profile;
    const Progress& m_progress;
    const DependencyGraph& m_graph;
    Scenario m_scenario;
    std::vector<std::string> m_unmatched;
};

/// Returns the view whose rows the what-if names. Throws `UsageError` if those rows are no work that could be faster.
const View* viewNamedBy(const WhatIf& whatIf, const Question& question)
{
    const View* asked = whatIf.view != nullptr ? whatIf.view : question.view;
    const View* named = whatIfViewOf(asked, question.options);
    if (named == nullptr) {
        throw UsageError(
            fmt::format("-what_if cannot name these rows of the {} view, since they are no work that could take "
                        "less time; name the rows of another view, as in @op:REGEX=FACTOR",
                        asked->name));
    }
    return named;
}

void describeNextLimit(const Profile& profile, const Replay& replay, std::size_t rankCount, Prediction& prediction)
{
    // An owner is named by its op type, or else by its function.
    using Name = std::pair<StringId, FrameId>;
    std::vector<absl::flat_hash_map<Name, WallSplit>> ownersOfRank(rankCount);
    forEachOnAllCores(rankCount, [&](std::size_t position, std::size_t /*worker*/) {
        replay.forEachOwner(position, [&](const Owner& owner, double microsPerStep) {
            const Name name = owner.slice ? Name(profile.ops[profile.slices.op[owner.slice]].type, {})
                                          : Name({}, owner.frame ? profile.frameOf(owner.frame) : FrameId());
            ownersOfRank[position][name][owner.activity] += microsPerStep;
        });
    });
    std::map<Name, WallSplit> splitOfOwner;
    for (const auto& owners : ownersOfRank) {
        for (const auto& [name, split] : owners)
            splitOfOwner[name] += split;
    }
    for (const auto& [name, split] : splitOfOwner)
        prediction.split += split;

    const Bound bound = boundOf(prediction.split);
    if (microsOf(prediction.split, bound) <= 0)
        return;
    const auto [type, frame] = std::ranges::max_element(splitOfOwner, {}, [&](const auto& entry) {
                                   return microsOf(entry.second, bound);
                               })->first;
    if (type)
        prediction.nextOwner = profile.strings[type];
    else if (frame)
        prediction.nextOwner = labelOf(profile, frame, FrameLabel::Whole);
    else
        prediction.nextOwner = bound == Bound::Waiting ? kWaitingRow : kPythonRow;
}

} // namespace

Prediction predict(const Question& question, const Progress& progress)
{
    const ProfileIndex& index = *question.index;
    const Profile& profile = index.profile();
    requireWholeRecording(profile);
    const Coverage coverage = coverageOf(profile, Period(profile, question.options.step, question.options.timeRange));
    Prediction prediction{.recordedMicros = wallMicrosPerStep(profile, coverage),
                          .missingRankCount = missingRankCount(profile),
                          .isPerStep = !coverage.empty() && coverage.front().parts.front().step};

    ScenarioBuilder builder(question, progress);
    for (const View* view : views()) {
        std::map<std::string, std::vector<WhatIf>> byRanks;
        for (const WhatIf& whatIf : question.options.whatIfs) {
            if (viewNamedBy(whatIf, question) == view)
                byRanks[whatIf.ranks].push_back(whatIf);
        }
        for (const auto& [ranks, whatIfs] : byRanks)
            builder.apply(view, ranks, whatIfs);
    }
    prediction.unmatched = builder.unmatched();

    const Replay replay(index, coverage, builder.scenario(), progress);
    prediction.predictedMicros = replay.microsPerStep();
    describeNextLimit(profile, replay, coverage.size(), prediction);
    return prediction;
}

} // namespace opscope
