#include "readers/replays/capture_choice.h"

#include <algorithm>

namespace opscope {
namespace {

/// Keeps only the fits that pass the test, unless none does.
template <class Test>
void prefer(std::vector<Fit>& fits, Test test)
{
    if (std::ranges::any_of(fits, test))
        std::erase_if(fits, std::not_fn(test));
}

} // namespace

std::vector<Fit> fitsOf(const CaptureLibrary& library, const GraphReplay& replay, std::span<const ReplayedWork> work,
                        const std::function<bool(const CapturedGraph&)>& mayBeIt)
{
    std::vector<Fit> fits;
    for (const CapturedGraph& graph : library.graphs()) {
        if (!mayBeIt(graph) ||
            (replay.batchSize && graph.batch && !isPaddedTo(*graph.batch, *replay.batchSize, library.batches())))
            continue;
        if (std::optional<NodePositions> positions = matchReplay(library, graph, work, replay.hasNodeIds))
            fits.push_back({&graph, std::move(*positions)});
    }
    prefer(fits, [&](const Fit& fit) { return fit.graph->nodes.size() == work.size(); });
    return fits;
}

void narrowByGraphIds(std::map<std::int64_t, std::vector<Fit>>& fitsOfGraphs)
{
    // A later graph has all the captures of an earlier one with the same kernels to choose from, and perhaps more. So
    // rivals have the same first fit.
    struct Rivalry {
        std::vector<std::vector<Fit>*> rivals;
        std::set<const CapturedGraph*> captures;
    };
    std::map<const CapturedGraph*, Rivalry> rivalries;
    for (auto& [id, fits] : fitsOfGraphs) {
        if (fits.empty())
            continue;
        Rivalry& rivalry = rivalries[fits.front().graph];
        rivalry.rivals.push_back(&fits);
        for (const Fit& fit : fits)
            rivalry.captures.insert(fit.graph);
    }
    for (const auto& [first, rivalry] : rivalries) {
        if (rivalry.rivals.size() < rivalry.captures.size())
            continue;
        const bool isEven = rivalry.rivals.size() == rivalry.captures.size();
        auto capture = rivalry.captures.begin();
        for (std::vector<Fit>* fits : rivalry.rivals) {
            const CapturedGraph* own = isEven ? *capture++ : nullptr;
            std::erase_if(*fits, [&](const Fit& fit) { return fit.graph != own; });
        }
    }
}

std::vector<CapturedNode> chooseCapture(std::vector<Fit> fits, const GraphReplay& replay)
{
    // The pieces of a model launch the same kernels. A server replays them in the order of their capture, but another
    // program may not.
    prefer(fits, [&](const Fit& fit) {
        const CapturedGraph& graph = *fit.graph;
        return graph.batch && replay.countInStep % graph.setSize == 0 &&
               replay.position % graph.setSize == graph.position;
    });
    const auto differs = [&](const Fit& fit) { return fit.graph->nodes != fits.front().graph->nodes; };
    if (fits.empty() || std::ranges::any_of(fits, differs))
        return {};
    std::vector<CapturedNode> nodes;
    for (const std::size_t position : fits.front().positions)
        nodes.push_back(fits.front().graph->nodes[position]);
    return nodes;
}

} // namespace opscope
