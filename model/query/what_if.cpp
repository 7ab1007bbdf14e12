#include "query/what_if.h"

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
Report unfiltered(const Question& question, const View* view, const Progress& progress)
{
    Options options;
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

void applyToPieces(const Report& report, const Column<NodeId, double>& factors, Scenario& scenario,
                   const Progress& progress)
{
    constexpr double kLargestFactor = 1e9;
    const DependencyGraph& graph = dependenciesOf(*report.index, progress);
    const OwnerPlaces places(report, progress);
    for (const Resource& resource : graph.resources) {
        for (const PieceId piece : resource.pieces) {
            progress.check();
            const Owner& owner = graph.pieces[piece].owner;
            // In an XSpace, the host's time in a launch belongs to the kernel. A faster kernel does not make its
            // launch any faster.
            const bool isLaunch = resource.isThread() && owner.slice &&
                                  report.profile().slices.kind[owner.slice] == SliceKind::Accelerator;
            if (isLaunch && report.view->splitsOps())
                continue;
            const double factor = factors[places.of(owner, resource.rank)];
            if (factor != 1)
                scenario.factors[piece] =
                    static_cast<float>(std::min(scenario.factors[piece] * factor, kLargestFactor));
        }
    }
}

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

void describeNextLimit(const Profile& profile, const Replay& replay, Prediction& prediction)
{
    // An owner is named by its op type, or else by its function.
    using Name = std::pair<StringId, FrameId>;
    absl::flat_hash_map<std::pair<Activity, Name>, double> micros;
    replay.forEachOwner([&](const Owner& owner, RankId, double microsPerStep) {
        prediction.split[owner.activity] += microsPerStep;
        if (owner.slice)
            micros[{owner.activity, {profile.ops[profile.slices.op[owner.slice]].type, {}}}] += microsPerStep;
        else
            micros[{owner.activity, {{}, owner.frame ? profile.frameOf(owner.frame) : FrameId()}}] += microsPerStep;
    });

    const Bound bound = boundOf(prediction.split);
    std::map<Name, double> ofBound;
    for (const auto& [key, sum] : micros) {
        WallSplit alone;
        alone[key.first] = sum;
        ofBound[key.second] += microsOf(alone, bound);
    }
    if (microsOf(prediction.split, bound) <= 0)
        return;
    const auto [type, frame] =
        std::ranges::max_element(ofBound, {}, [](const auto& entry) { return entry.second; })->first;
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
                          .isPerStep = !coverage.empty() && coverage.front().parts.front().step};

    Scenario scenario(dependenciesOf(index, progress));
    for (const View* view : views()) {
        std::vector<WhatIf> ofView = question.options.whatIfs;
        std::erase_if(ofView, [&](const WhatIf& each) { return viewNamedBy(each, question) != view; });
        if (ofView.empty())
            continue;
        const Report report = unfiltered(question, view, progress);
        Column<NodeId, double> factors(report.tree->nodes.size(), 1);
        for (const WhatIf& whatIf : ofView) {
            if (!applyToNodes(report, whatIf, factors, progress))
                prediction.unmatched.push_back(whatIf.regex);
        }
        applyToPieces(report, factors, scenario, progress);
    }

    const Replay replay(index, coverage, scenario, progress);
    prediction.predictedMicros = replay.microsPerStep();
    describeNextLimit(profile, replay, prediction);
    return prediction;
}

} // namespace opscope
