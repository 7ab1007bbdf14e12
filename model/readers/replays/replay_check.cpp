#include "readers/replays/replay_check.h"

#include "base/text.h"
#include "costs/formulas.h"
#include "passes/short_names.h"
#include "passes/work_names.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace opscope {
namespace {

NodePositions inOrder(std::size_t count)
{
    NodePositions positions(count);
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
}

bool isOnOneStream(std::span<const ReplayedWork> work)
{
    return std::ranges::all_of(work, [&](const ReplayedWork& each) { return each.stream == work.front().stream; });
}

/// Matches a graph whose launches name their kernels. Its branches may run in any order, so the first kernel of each
/// name goes with the first launch of that name, and so on.
std::optional<NodePositions> matchByKernelNames(const Profile& tables, const CapturedGraph& graph,
                                                std::span<const ReplayedWork> work, bool isInOrderOfCapture)
{
    struct OfName {
        std::vector<std::size_t> nodes;
        std::vector<ReplayedWork> work;
    };
    std::map<std::string_view, OfName> byName;
    for (std::size_t position = 0; position < graph.nodes.size(); ++position) {
        const CapturedNode& node = graph.nodes[position];
        byName[node.isCopy ? "" : tables.strings[node.kernelName]].nodes.push_back(position);
    }
    NodePositions positions;
    for (const ReplayedWork& each : work) {
        OfName& ofName = byName[each.isCopy ? "" : each.name];
        if (ofName.work.size() == ofName.nodes.size())
            return std::nullopt;
        positions.push_back(ofName.nodes[ofName.work.size()]);
        ofName.work.push_back(each);
    }
    if (isInOrderOfCapture || (std::ranges::is_sorted(positions) && isOnOneStream(work)))
        return positions;

    // Kernels of one name may have changed places, unless a stream of their own keeps them in order or they are alike.
    const bool showsStreams = !isOnOneStream(work);
    for (const auto& entry : byName) {
        const OfName& ofName = entry.second;
        const auto isLikeFirst = [&](std::size_t position) {
            const CapturedNode& first = graph.nodes[ofName.nodes.front()];
            return graph.nodes[position].type == first.type && graph.nodes[position].signature == first.signature;
        };
        if (!(showsStreams && isOnOneStream(ofName.work)) && !std::ranges::all_of(ofName.nodes, isLikeFirst))
            return std::nullopt;
    }
    return positions;
}

/// Matches a replay of which the profiler has dropped a few kernels to a graph whose launches name theirs. The names
/// must leave no doubt which are missing, so going through them forwards and backwards must give the same nodes.
std::optional<NodePositions> matchWithGaps(const Profile& tables, const CapturedGraph& graph,
                                           std::span<const ReplayedWork> work)
{
    constexpr double kMostShareMissing = 0.02;
    if (static_cast<double>(graph.nodes.size() - work.size()) >
        kMostShareMissing * static_cast<double>(graph.nodes.size()))
        return std::nullopt;
    const auto isNodeOf = [&](std::size_t position, const ReplayedWork& each) {
        const CapturedNode& node = graph.nodes[position];
        return node.isCopy ? each.isCopy : tables.strings[node.kernelName] == each.name;
    };
    NodePositions positions;
    for (std::size_t position = 0; position < graph.nodes.size() && positions.size() < work.size(); ++position) {
        if (isNodeOf(position, work[positions.size()]))
            positions.push_back(position);
    }
    if (positions.size() < work.size())
        return std::nullopt;
    std::size_t position = graph.nodes.size();
    for (std::size_t left = work.size(); left > 0; --left) {
        while (!isNodeOf(--position, work[left - 1])) {
        }
        if (position != positions[left - 1])
            return std::nullopt;
    }
    return positions;
}

/// Says what a kernel's name shows about a guess at its op. A later value outweighs an earlier one.
enum class Testimony : std::uint8_t { Doubts, SaysNothing, Confirms, RulesOut };

std::string_view usualClassOf(OpFamily family)
{
    switch (family) {
    case OpFamily::Matmul:
        return "matmul";
    case OpFamily::Convolution:
        return "convolution";
    case OpFamily::Attention:
        return "attention";
    case OpFamily::Elementwise:
        return "elementwise";
    case OpFamily::Copy:
        return "copy";
    case OpFamily::Normalisation:
    case OpFamily::Softmax:
        return "normalisation";
    case OpFamily::Reduction:
        return "reduction";
    case OpFamily::Stated:
    case OpFamily::Fused:
        break;
    }
    return {};
}

Testimony testimonyOf(const CaptureLibrary& library, const CapturedNode& node, std::string_view kernelName)
{
    const Profile& tables = library.tables();
    const std::string_view type = tables.strings[node.type];
    if (type == kernelName || library.wasSeenToLaunch(type, kernelName))
        return Testimony::Confirms;
    // Inductor gives an op the name of its kernel.
    if (type.starts_with("triton_") && kernelName.starts_with("triton_"))
        return Testimony::RulesOut;

    const std::string_view kernelClass = classOfKernel(shortKernelName(kernelName), kernelName, "");
    const Formula* formula = formulaFor(tables.strings[tables.capturedCalls[node.call].type]);
    if (formula == nullptr) {
        const std::string_view function = text::afterLast(type, "::");
        const bool isNamed = function.size() > 3 && text::contains(text::lowered(kernelName), text::lowered(function));
        return isNamed || (kernelClass != "other" && kernelClass == classOfKernel(type, type, type))
                   ? Testimony::Confirms
                   : Testimony::SaysNothing;
    }
    if (kernelClass == usualClassOf(formula->family))
        return Testimony::Confirms;
    if (isClassWithFlops(kernelClass))
        return countsFlops(formula->family) ? Testimony::SaysNothing : Testimony::RulesOut;
    // A matmul may have helpers of any class, but not only those.
    return countsFlops(formula->family) && kernelClass != "other" ? Testimony::Doubts : Testimony::SaysNothing;
}

/// Says whether the names of the kernels fit the ops of the nodes, in order. None may speak against its op, and a fair
/// share must speak for it.
bool fitsOps(const CaptureLibrary& library, const CapturedGraph& graph, std::span<const ReplayedWork> work)
{
    constexpr double kLeastShareConfirmed = 1.0 / 3;
    std::map<CapturedCallId, Testimony> ofCalls;
    double kernelCount = 0;
    double confirmedCount = 0;
    for (std::size_t position = 0; position < work.size(); ++position) {
        const CapturedNode& node = graph.nodes[position];
        if (node.isCopy != work[position].isCopy)
            return false;
        if (node.isCopy)
            continue;
        const Testimony testimony = testimonyOf(library, node, work[position].name);
        Testimony& ofCall = ofCalls.try_emplace(node.call, testimony).first->second;
        ofCall = std::max(ofCall, testimony);
        ++kernelCount;
        confirmedCount += testimony == Testimony::Confirms ? 1 : 0;
    }
    const auto speaksAgainst = [](const auto& call) {
        return call.second == Testimony::Doubts || call.second == Testimony::RulesOut;
    };
    return std::ranges::none_of(ofCalls, speaksAgainst) && confirmedCount >= kLeastShareConfirmed * kernelCount;
}

} // namespace

std::optional<NodePositions> matchReplay(const CaptureLibrary& library, const CapturedGraph& graph,
                                         std::span<const ReplayedWork> work, bool isInOrderOfCapture)
{
    const bool namesKernels =
        std::ranges::all_of(graph.nodes, [](const CapturedNode& node) { return node.isCopy || node.kernelName; });
    if (namesKernels && graph.nodes.size() > work.size())
        return matchWithGaps(library.tables(), graph, work);
    if (graph.nodes.size() != work.size())
        return std::nullopt;
    if (namesKernels)
        return matchByKernelNames(library.tables(), graph, work, isInOrderOfCapture);
    if ((isInOrderOfCapture || isOnOneStream(work)) && fitsOps(library, graph, work))
        return inOrder(work.size());
    return std::nullopt;
}

} // namespace opscope
