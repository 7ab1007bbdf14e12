#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/spans.h"

#include "diagnosis/findings/plan_so_far.h"

#include <cmath>
#include <fmt/format.h>

namespace opscope {
namespace {

/// A burst is at least `kFewestLaunches` launches, each at most `kLongestPauseMicros` after the one before. A longer
/// pause has another cause. A wait ends a burst too, since a graph cannot hold one.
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

bool waitsBetween(const PlanSoFar& inspection, PieceId first, PieceId last)
{
    for (const PieceId piece : IdRange<PieceId>{first.index, last.index}) {
        const SliceId slice = inspection.ownerOf(piece).slice;
        if (slice && inspection.profile.slices.work[slice] == WorkKind::Wait)
            return true;
    }
    return false;
}

struct Bursts {
    /// Marks the pieces of the host's work that replaying a CUDA graph would leave out.
    Column<PieceId, bool> isInside;
    Column<PieceId, bool> isLaunch;
};

Bursts findBursts(const PlanSoFar& inspection)
{
    const DependencyGraph& graph = inspection.graph;
    Bursts found{Column<PieceId, bool>(graph.pieces.size()), Column<PieceId, bool>(graph.pieces.size())};
    for (const std::vector<PieceId>& launches : launchesByThread(graph)) {
        for (std::size_t first = 0, last = 1; first < launches.size(); first = last++) {
            const auto pauseBefore = [&](std::size_t position) {
                return inspection.profile.micros(graph.pieces[launches[position]].time.start -
                                                 graph.pieces[launches[position - 1]].time.end);
            };
            while (last < launches.size() && pauseBefore(last) <= kLongestPauseMicros &&
                   !waitsBetween(inspection, launches[last - 1], launches[last]))
                ++last;
            if (last - first < kFewestLaunches)
                continue;
            for (const PieceId launch : std::span(launches).subspan(first, last - first))
                found.isLaunch[launch] = true;
            // The first launch stays, since the CUDA graph needs one launch too.
            for (const PieceId piece : IdRange<PieceId>{launches[first].index + 1, launches[last - 1].index + 1}) {
                const Activity activity = graph.pieces[piece].owner.activity;
                // Without Python, the program's own code between two calls is not recorded, or is in a range of its
                // own.
                const bool isBetweenLaunches = activity == Activity::Launching || activity == Activity::Python ||
                                               (!inspection.profile.runsPython &&
                                                (activity == Activity::Waiting || activity == Activity::HostCompute));
                found.isInside[piece] = isBetweenLaunches && !inspection.isExplained(piece);
            }
        }
    }
    return found;
}

std::string_view adviceAgainstLaunches(const Program& program, bool isCompiled)
{
    if (program.isServer)
        return "Let the server replay CUDA graphs: turn off enforce_eager or disable_cuda_graph, and capture batches "
               "of "
               "this size.";
    if (program.usesTensorFlow)
        return "Let XLA fuse them into fewer kernels, or give each more work with a larger batch.";
    if (!program.usesPyTorch)
        return "Replay them as a CUDA graph, which is what the saving assumes, or fuse them into fewer kernels.";
    if (isCompiled)
        return "The code is compiled already. Give torch.compile mode=\"reduce-overhead\", which replays CUDA graphs.";
    return "Replay them as a CUDA graph, as torch.compile(mode=\"reduce-overhead\") does, which is what the saving "
           "assumes. Or give each more work with a larger batch.";
}

} // namespace

std::vector<Finding> findLaunchBursts(const PlanSoFar& inspection)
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
    Remedy remedy = inspection.removing(isInside);
    remedy.explains = isInside;
    remedy.mayBeSymptom = true;
    const Spans compiled = compiledCode(inspection);
    double launchCount = 0;
    double compiledCount = 0;
    inspection.forEachPiece([&](PieceId piece, double perStep) {
        if (bursts->isLaunch[piece]) {
            launchCount += perStep;
            compiledCount += compiled.holds(piece) ? perStep : 0;
        }
    });
    return {{
        .kind = "tiny_kernels",
        .title = "The accelerator runs kernels faster than the host launches them",
        .evidence =
            fmt::format("Launching {} kernels one by one, with the {} between them, owns {}.",
                        units::grouped(std::llround(launchCount)),
                        inspection.profile.runsPython ? "Python" : "host's code", inspection.describeWallTime(micros)),
        .advice = std::string(adviceAgainstLaunches(inspection.program, compiledCount > launchCount / 2)),
        .place = placeOf(inspection, isInside),
        .link = linkToOrder(kKernelsView, "runs"),
        .remedy = remedy,
    }};
}

} // namespace opscope
