#include "diagnosis/findings/spans.h"

#include "base/memo.h"

namespace opscope {
namespace {

std::vector<Spans::Span> spansOf(const Slices& slices, const std::vector<SliceId>& wanted)
{
    std::vector<Spans::Span> spans;
    spans.reserve(wanted.size());
    for (const SliceId slice : wanted)
        spans.push_back({slices.lane[slice], {slices.start[slice], slices.end(slice)}});
    return spans;
}

} // namespace

Spans::Spans(const Inspection& inspection, const std::vector<Span>& spans) : m_inspection(&inspection)
{
    std::map<LaneId, Intervals> times;
    for (const Span& span : spans)
        times[span.lane].push_back(span.time);
    for (auto& [lane, intervals] : times)
        m_byLane.emplace(lane, std::move(intervals));
}

Spans::Spans(const Inspection& inspection, const std::vector<SliceId>& slices)
    : Spans(inspection, spansOf(inspection.profile.slices, slices))
{
}

bool Spans::holds(LaneId lane, Ticks time) const
{
    const auto found = m_byLane.find(lane);
    return found != m_byLane.end() && !found->second.overlapping({time, time + 1}).empty();
}

bool Spans::holds(PieceId piece) const
{
    const Interval time = m_inspection->graph.pieces[piece].time;
    return holds(m_inspection->graph.resourceOf(piece).lane, time.start + time.length() / 2);
}

bool Spans::launches(SliceId kernel) const
{
    const Slices& slices = m_inspection->profile.slices;
    const SliceId launch = slices.launcher[kernel];
    return launch && holds(slices.lane[launch], slices.start[launch]);
}

PieceTest Spans::test() const
{
    return [spans = std::make_shared<const Spans>(*this)](PieceId piece) { return spans->holds(piece); };
}

std::vector<SliceId> slicesOfTypes(const Profile& profile, bool (*test)(std::string_view type))
{
    Memo<StringId, bool> passes;
    Column<OpId, bool> isWanted;
    for (const Op& op : *profile.ops)
        isWanted.push_back(passes.get(op.type, [&] { return test(profile.strings[op.type]); }));
    std::vector<SliceId> found;
    if (std::find(isWanted.begin(), isWanted.end(), true) == isWanted.end())
        return found;
    for (const SliceId slice : profile.slices.ids()) {
        if (profile.slices.kind[slice] == SliceKind::Cpu && isWanted[profile.slices.op[slice]])
            found.push_back(slice);
    }
    return found;
}

std::vector<SliceId> optimizerSteps(const Profile& profile)
{
    return slicesOfTypes(profile, [](std::string_view type) { return type.starts_with("Optimizer.step#"); });
}

Spans compiledCode(const Inspection& inspection)
{
    return {inspection, slicesOfTypes(inspection.profile, [](std::string_view type) {
                return type.starts_with("Torch-Compiled Region") || type.starts_with("CompiledFunction") ||
                       type.starts_with("## Call CompiledFxGraph");
            })};
}

IdRange<SliceId> slicesInside(const Profile& profile, SliceId slice)
{
    const Slices& slices = profile.slices;
    const SliceId last = slices.lastStartedBy(profile.lanes[slices.lane[slice]].slices, slices.end(slice) - 1);
    return {slice.index + 1, std::max(slice.index, last ? last.index : 0) + 1};
}

double countPerStep(const Inspection& inspection, const std::vector<SliceId>& slices)
{
    const Profile& profile = inspection.profile;
    double count = 0;
    for (const SliceId slice : slices) {
        const RankCoverage* rank = coverageOfRank(inspection.coverage, profile.rankOf(slice));
        if (rank == nullptr)
            continue;
        // The host may be far ahead of a step's window, so where there are steps a slice goes by its own.
        const auto holdsSlice = [&](const RankCoverage::Part& part) {
            return part.time.start <= profile.slices.start[slice] && profile.slices.start[slice] < part.time.end;
        };
        const bool isCovered = rank->parts.front().step
                                   ? std::ranges::binary_search(rank->parts, profile.slices.step[slice], std::less(),
                                                                &RankCoverage::Part::step)
                                   : std::ranges::any_of(rank->parts, holdsSlice);
        if (isCovered)
            count += 1 / static_cast<double>(rank->stepCount() * std::ssize(inspection.coverage));
    }
    return count;
}

} // namespace opscope
