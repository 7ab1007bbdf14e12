#include "readers/json/slice_pairing.h"

#include <algorithm>

namespace opscope::json {
namespace {

Pairing pairInOrder(const std::vector<SliceEdge>& edges)
{
    Pairing pairing;
    std::vector<SliceId>& open = pairing.neverEnded;
    for (const SliceEdge& edge : edges) {
        if (edge.begun) {
            open.push_back(edge.begun);
        } else if (open.empty()) {
            pairing.neverBegun.push_back(edge);
        } else {
            pairing.closed.emplace_back(open.back(), edge);
            open.pop_back();
        }
    }
    return pairing;
}

/// Returns the edges sorted by time. At equal times, ends come before begins, so that slices which touch do not nest.
/// The exception is an end that follows its own begin in the file, which makes a slice of no length.
std::vector<SliceEdge> inOrderOfTime(const std::vector<SliceEdge>& edges)
{
    std::vector<std::pair<SliceEdge, bool>> keyed;
    keyed.reserve(edges.size());
    for (const SliceEdge& edge : edges) {
        const SliceEdge* previous = keyed.empty() ? nullptr : &keyed.back().first;
        const bool endsPrevious = previous != nullptr && previous->begun && previous->time == edge.time &&
                                  (!edge.name || edge.name == previous->name);
        keyed.emplace_back(edge, edge.begun || endsPrevious);
    }
    std::ranges::stable_sort(keyed, {}, [](const auto& each) { return std::pair(each.first.time, each.second); });

    std::vector<SliceEdge> sorted;
    sorted.reserve(edges.size());
    for (const auto& each : keyed)
        sorted.push_back(each.first);
    return sorted;
}

std::size_t loneCount(const Pairing& pairing)
{
    return pairing.neverBegun.size() + pairing.neverEnded.size();
}

} // namespace

Pairing pairSliceEdges(const std::vector<SliceEdge>& edges)
{
    Pairing asWritten = pairInOrder(edges);
    if (std::ranges::is_sorted(edges, {}, &SliceEdge::time))
        return asWritten;
    Pairing byTime = pairInOrder(inOrderOfTime(edges));
    return loneCount(byTime) <= loneCount(asWritten) ? byTime : asWritten;
}

} // namespace opscope::json
