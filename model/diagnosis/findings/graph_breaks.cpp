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

/// Holds the calls of compiled code that run several graphs, and the regions that follow their breaks.
struct BrokenCalls {
    std::vector<Spans::Span> calls;
    std::vector<SliceId> resumed;
};

/// Returns the frames by which Python calls a compiled function. They are there only if stacks were recorded.
std::vector<SliceId> wrapperFramesOf(const Profile& profile)
{
    Column<FrameId, bool> isWrapper;
    for (const Frame& frame : profile.frames) {
        const std::string_view function = profile.strings[frame.function];
        isWrapper.push_back((function == "compile_wrapper" || function == "_fn") &&
                            profile.strings[frame.file].ends_with("_dynamo/eval_frame.py"));
    }
    std::vector<SliceId> frames;
    for (const SliceId slice : profile.slices.ids()) {
        if (const FrameId frame = profile.frameOf(slice); frame && isWrapper[frame])
            frames.push_back(slice);
    }
    return frames;
}

/// Says whether eager ops lie between two regions, and nothing that shows them to be separate parts of the step.
bool isEagerBetween(const Profile& profile, SliceId first, SliceId second)
{
    const Slices& slices = profile.slices;
    if (slices.start[second] < slices.end(first))
        return false;
    bool hasOps = false;
    for (const SliceId slice : IdRange<SliceId>{slicesInside(profile, first).last, second.index}) {
        if (slices.kind[slice] != SliceKind::Cpu)
            continue;
        const Op& op = profile.ops[slices.op[slice]];
        if (op.role == OpRole::Annotation || op.gradient || profile.strings[op.type] == "aten::ones_like")
            return false;
        hasOps = hasOps || profile.strings[op.type].starts_with("aten::");
    }
    return hasOps;
}

/// Returns the runs of three or more regions in one step that all differ and have eager ops between them. Regions that
/// repeat may be blocks that were compiled one by one.
std::vector<Spans::Span> runsOfDistinctRegions(const Profile& profile, const std::vector<SliceId>& regions)
{
    constexpr std::size_t kFewestRegions = 3;
    const Slices& slices = profile.slices;
    std::vector<Spans::Span> runs;
    for (std::size_t first = 0, end = 1; first < regions.size(); first = end++) {
        std::set<StringId> names{slices.name[regions[first]]};
        while (end < regions.size() && slices.lane[regions[end]] == slices.lane[regions[first]] &&
               slices.step[regions[end]] == slices.step[regions[first]] &&
               isEagerBetween(profile, regions[end - 1], regions[end]) &&
               names.insert(slices.name[regions[end]]).second)
            ++end;
        if (end - first >= kFewestRegions)
            runs.push_back({slices.lane[regions[first]], {slices.start[regions[first]], slices.end(regions[end - 1])}});
    }
    return runs;
}

/// Finds the regions that are not the first of their compiled call. A call is known by its Python frame, or else by a
/// region that calls the rest of its function, or by a run of distinct regions.
BrokenCalls brokenCallsOf(const Inspection& inspection)
{
    const Profile& profile = inspection.profile;
    const Slices& slices = profile.slices;
    const std::vector<SliceId> regions = slicesOfTypes(profile, isCompiledRegion);
    if (regions.empty())
        return {};
    std::vector<SliceId> around = wrapperFramesOf(profile);
    std::vector<Spans::Span> spans =
        around.empty() ? runsOfDistinctRegions(profile, regions) : std::vector<Spans::Span>();
    around.insert(around.end(), regions.begin(), regions.end());
    for (const SliceId slice : around)
        spans.push_back({slices.lane[slice], {slices.start[slice], slices.end(slice)}});
    std::ranges::sort(spans, {}, [](const Spans::Span& span) {
        return std::tuple(span.lane.index, span.time.start, -span.time.end);
    });

    BrokenCalls broken;
    auto region = regions.begin();
    for (const Spans::Span& call : spans) {
        const auto isInCall = [&] {
            return region != regions.end() && slices.lane[*region] == call.lane &&
                   slices.start[*region] < call.time.end;
        };
        if (!isInCall())
            continue;
        ++region;
        if (isInCall())
            broken.calls.push_back(call);
        while (isInCall())
            broken.resumed.push_back(*region++);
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
Column<PieceId, bool> piecesAtBreaks(const Inspection& inspection, const BrokenCalls& broken)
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
    const Spans inBrokenRegion(inspection, broken.calls);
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

/// Returns the line at which most breaks happen. Dynamo names the function that resumes after it, unless the
/// break is in a loop, and the place is then empty.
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
    const BrokenCalls broken = brokenCallsOf(inspection);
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
    const CodePlace resumedAt = placeOfBreaks(profile);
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
        .place = resumedAt.frame.empty() ? placeOf(inspection, isAtBreak) : resumedAt,
        .link = linkToRows(kOpView, {"Torch-Compiled Region.*"}),
        .remedy = remedy,
    }};
}

} // namespace opscope
