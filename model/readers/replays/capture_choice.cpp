#include "readers/replays/capture_choice.h"

#include "readers/replays/capture_folder.h"

#include <algorithm>

namespace opscope {
namespace {

struct Fit {
    const CapturedGraph* graph = nullptr;
    NodePositions positions;
};

/// Keeps only the fits that pass the test, unless none does.
template <class Test>
void prefer(std::vector<Fit>& fits, Test test)
{
    if (std::ranges::any_of(fits, test))
        std::erase_if(fits, std::not_fn(test));
}

bool haveSameShapes(const CapturedGraph& a, const CapturedGraph& b)
{
    return std::ranges::equal(a.nodes, b.nodes, {}, &CapturedNode::signature, &CapturedNode::signature);
}

/// Narrows down graphs that launch the same kernels, as the pieces of a model do, to those that were captured in the
/// position in which the replay runs. A server replays its pieces in that order. Another program may not, so there it
/// decides only among graphs with the same shapes.
void narrowByOrder(std::vector<Fit>& fits, const GraphReplay& replay)
{
    const bool areAlike =
        std::ranges::all_of(fits, [&](const Fit& fit) { return haveSameShapes(*fit.graph, *fits.front().graph); });
    const auto isInPlace = [&](const Fit& fit) {
        const CapturedGraph& graph = *fit.graph;
        return (graph.batchSize || areAlike) && replay.countInStep % graph.setSize == 0 &&
               replay.position % graph.setSize == graph.position;
    };
    prefer(fits, isInPlace);
}

} // namespace

std::vector<CapturedNode> chooseCapture(const CaptureLibrary& library, const GraphReplay& replay,
                                        std::span<const ReplayedWork> work,
                                        const std::function<bool(const CapturedGraph&)>& mayBeIt)
{
    std::vector<std::optional<std::int64_t>> sizes;
    for (const CapturedGraph& graph : library.graphs())
        sizes.push_back(graph.batchSize);
    const std::optional<std::int64_t> padded =
        replay.batchSize ? paddedBatchSize(*replay.batchSize, sizes) : std::nullopt;

    std::vector<Fit> fits;
    for (const CapturedGraph& graph : library.graphs()) {
        if (!mayBeIt(graph) || (replay.batchSize && graph.batchSize && graph.batchSize != padded))
            continue;
        if (std::optional<NodePositions> positions = matchReplay(library, graph, work, replay.hasNodeIds))
            fits.push_back({&graph, std::move(*positions)});
    }
    prefer(fits, [&](const Fit& fit) { return fit.graph->nodes.size() == work.size(); });
    narrowByOrder(fits, replay);
    const auto differs = [&](const Fit& fit) { return fit.graph->nodes != fits.front().graph->nodes; };
    if (fits.empty() || std::ranges::any_of(fits, differs))
        return {};
    std::vector<CapturedNode> nodes;
    for (const std::size_t position : fits.front().positions)
        nodes.push_back(fits.front().graph->nodes[position]);
    return nodes;
}

} // namespace opscope
