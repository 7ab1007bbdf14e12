#include "diagnosis/findings/culprits.h"

#include <cmath>
#include <fmt/format.h>

namespace opscope {
namespace {

/// A burst is at least `kFewestLaunches` launches, each at most `kLongestPauseMicros` after the one before. A longer
/// pause has another cause.
constexpr std::size_t kFewestLaunches = 10;
constexpr double kLongestPauseMicros = 500;

/// Returns for each thread the pieces that launch work, in order and each once. The replay of a CUDA graph is one
/// launch.
Column<ResourceId, std::vector<PieceId>> launchesByThread(const DependencyGraph& graph)
{
    Column<PieceId, bool> launches(graph.pieces.size());
    for (const Edge& edge : graph.edges.all()) {
        if (edge.kind == Edge::Kind::Launch && graph.pieces[edge.source.piece].owner.activity == Activity::Launching)
            launches[edge.source.piece] = true;
    }
    Column<ResourceId, std::vector<PieceId>> byThread(graph.resources.size());
    for (const PieceId piece : graph.pieces.ids()) {
        if (launches[piece])
            byThread[graph.pieces[piece].resource].push_back(piece);
    }
    return byThread;
}

struct Bursts {
    /// Marks the pieces of the host's work that replaying a CUDA graph would leave out.
    Column<PieceId, bool> isInside;
    Column<PieceId, bool> isLaunch;
};

Bursts findBursts(const Inspection& inspection)
{
    const DependencyGraph& graph = inspection.graph;
    Bursts found{Column<PieceId, bool>(graph.pieces.size()), Column<PieceId, bool>(graph.pieces.size())};
    for (const std::vector<PieceId>& launches : launchesByThread(graph)) {
        for (std::size_t first = 0, last = 1; first < launches.size(); first = last++) {
            const auto pauseBefore = [&](std::size_t position) {
                return inspection.profile.micros(graph.pieces[launches[position]].time.start -
                                                 graph.pieces[launches[position - 1]].time.end);
            };
            while (last < launches.size() && pauseBefore(last) <= kLongestPauseMicros)
                ++last;
            if (last - first < kFewestLaunches)
                continue;
            for (const PieceId launch : std::span(launches).subspan(first, last - first))
                found.isLaunch[launch] = true;
            // The first launch stays, since the CUDA graph needs one launch too.
            for (const PieceId piece : IdRange<PieceId>{launches[first].index + 1, launches[last - 1].index + 1}) {
                const Activity activity = graph.pieces[piece].owner.activity;
                found.isInside[piece] =
                    (activity == Activity::Launching || activity == Activity::Python) && !inspection.isExplained(piece);
            }
        }
    }
    return found;
}

} // namespace

std::vector<Finding> findLaunchBursts(const Inspection& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const auto bursts = std::make_shared<const Bursts>(findBursts(inspection));
    const PieceTest isInside = [bursts](PieceId piece) { return bursts->isInside[piece]; };
    const double micros = inspection.wallMicrosOf(isInside);
    if (inspection.shareOfStep(micros) < kNotableShare)
        return {};

    // A host that is late for another cause, such as its input, never gets ahead of the accelerator, so its launches
    // are exposed too. Only the saving that remains once that cause is put right is the launches' own.
    const double saving = std::min(inspection.savingWithout(isInside),
                                   inspection.furtherSavingOf(inspection.scaled(inspection.explained(), isInside, 0)));
    double launchCount = 0;
    inspection.forEachPiece(
        [&](PieceId piece, double perStep) { launchCount += bursts->isLaunch[piece] ? perStep : 0; });
    return {{
        .kind = "tiny_kernels",
        .title = "The accelerator runs kernels faster than the host launches them",
        .evidence = fmt::format("Launching {} kernels one by one, with the Python between them, owns {}.",
                                units::grouped(std::llround(launchCount)), inspection.describeWallTime(micros)),
        .advice = "Replay them as a CUDA graph, which is what the saving assumes, fuse them with torch.compile or XLA, "
                  "or give each more work with a larger batch.",
        .frame = frameLabel(inspection.profile, functionOf(inspection, isInside)),
        .microsAtStake = saving,
        .link = linkToOrder(kKernelsView, "runs"),
        .explains = isInside,
    }};
}

} // namespace opscope
