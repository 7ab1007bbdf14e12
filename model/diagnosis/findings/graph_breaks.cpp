#include "base/text.h"
#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/spans.h"
#include "profile/frames.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace opscope {
namespace {

bool isCompiledRegion(std::string_view type)
{
    return type.starts_with("Torch-Compiled Region");
}

/// Holds the compiled regions in which a graph breaks. After a break, the rest of the function is a region of its own,
/// which the region before it calls. Regions that only follow each other may be blocks that were compiled one by one.
struct BrokenRegions {
    std::vector<SliceId> outermost;
    std::vector<SliceId> resumed;
};

BrokenRegions brokenRegionsOf(const Profile& profile)
{
    const Slices& slices = profile.slices;
    BrokenRegions broken;
    SliceId outer;
    for (const SliceId region : slicesOfTypes(profile, isCompiledRegion)) {
        if (!outer || slices.lane[outer] != slices.lane[region] || slices.start[region] >= slices.end(outer)) {
            outer = region;
            continue;
        }
        if (broken.outermost.empty() || broken.outermost.back() != outer)
            broken.outermost.push_back(outer);
        broken.resumed.push_back(region);
    }
    return broken;
}

/// Says whether the piece is work that one whole graph would do too: a call of a graph, or an op that computes.
bool staysInOneGraph(const Inspection& inspection, const Spans& graphCalls, PieceId piece)
{
    const SliceId slice = inspection.ownerOf(piece).slice;
    return graphCalls.holds(piece) || (slice && inspection.profile.hasRole(slice, OpRole::Operator) &&
                                       inspection.profile.slices.work[slice] == WorkKind::Compute);
}

/// Marks the host's work around each entry to a broken region and each exit from it, up to the work that stays.
Column<PieceId, bool> piecesAtBreaks(const Inspection& inspection, const BrokenRegions& broken)
{
    const Profile& profile = inspection.profile;
    const DependencyGraph& graph = inspection.graph;
    const Spans graphCalls(inspection, slicesOfTypes(profile, [](std::string_view type) {
                               return type.starts_with("## Call CompiledFxGraph");
                           }));
    std::map<LaneId, ResourceId> threads;
    for (const ResourceId id : graph.resources.ids())
        threads[graph.resources[id].lane] = id;

    Column<PieceId, bool> isAtBreak(graph.pieces.size());
    const Spans inBrokenRegion(inspection, broken.outermost);
    const auto markAround = [&](SliceId region, Ticks time) {
        const ResourceId thread = threads.at(profile.slices.lane[region]);
        const IdRange<PieceId> pieces = graph.resources[thread].pieces;
        const auto mark = [&](PieceId piece) {
            const bool goesOn = piece.index >= pieces.first && piece.index < pieces.last && !isAtBreak[piece] &&
                                inBrokenRegion.holds(piece) && !staysInOneGraph(inspection, graphCalls, piece);
            if (goesOn)
                isAtBreak[piece] = true;
            return goesOn;
        };
        const PieceId at = graph.pointAt(thread, time).piece;
        for (PieceId piece = at; at && mark(piece);)
            --piece.index;
        for (PieceId piece(at.index + 1); at && mark(piece);)
            ++piece.index;
    };
    for (const SliceId region : broken.resumed) {
        markAround(region, profile.slices.start[region]);
        markAround(region, profile.slices.end(region));
    }
    return isAtBreak;
}

/// Returns the line at which most breaks happen. Dynamo names the function that resumes after it.
CodePlace placeOfBreaks(const Profile& profile)
{
    static const RE2 kResume(R"(torch_dynamo_resume_in_(.+)_at_(\d+))");
    Column<FrameId, std::int64_t> callCounts(profile.frames.size());
    for (const SliceId slice : profile.slices.ids()) {
        if (const FrameId frame = profile.frameOf(slice))
            ++callCounts[frame];
    }
    CodePlace place;
    std::pair<bool, std::int64_t> best;
    for (const FrameId id : profile.frames.ids()) {
        const Frame& frame = profile.frames[id];
        const std::pair merit(!frame.isLibrary, callCounts[id]);
        std::string function;
        std::string line;
        if (merit > best && RE2::FullMatch(profile.strings[frame.function], kResume, &function, &line)) {
            best = merit;
            place.frame = fmt::format("{}:{}:{}", text::baseName(profile.strings[frame.file]), line, function);
        }
    }
    return place;
}

} // namespace

/// Finds compiled code that falls back to Python in the middle of a function.
std::vector<Finding> findGraphBreaks(const Inspection& inspection)
{
    const Profile& profile = inspection.profile;
    const BrokenRegions broken = brokenRegionsOf(profile);
    const double count = countPerStep(inspection, broken.resumed);
    if (count == 0)
        return {};
    const auto atBreaks = std::make_shared<const Column<PieceId, bool>>(piecesAtBreaks(inspection, broken));
    const PieceTest isAtBreak = [atBreaks](PieceId piece) { return (*atBreaks)[piece]; };
    Scenario whole = inspection.scaled(inspection.unchanged(), isAtBreak, 0);
    // Most breaks come from a value that Python needs, so the wait for that value goes with them.
    whole.unblocked = *atBreaks;
    Remedy remedy = remedyOf(std::move(whole));
    remedy.explains = isAtBreak;
    return {{
        .kind = "graph_breaks",
        .title = "The compiled code breaks into several graphs",
        .evidence = fmt::format("It goes back to Python {}{}, which owns {}.",
                                units::counted(std::max<std::int64_t>(std::llround(count), 1), "time"),
                                inspection.summary.isPerStep ? " a step" : "",
                                inspection.describeWallTime(inspection.wallMicrosOf(isAtBreak))),
        .advice =
            "Take what Python must see, such as an if on a tensor, item() or print, out of the compiled function. "
            "fullgraph=True names each break. The saving leaves out what fusing across the breaks gains.",
        .place = placeOfBreaks(profile),
        .link = linkToRows(kOpView, {"Torch-Compiled Region.*"}),
        .remedy = remedy,
    }};
}

} // namespace opscope
