#include "diagnosis/findings/rank_excess.h"

#include "diagnosis/findings/culprits.h"

namespace opscope {
namespace {

/// Sums up the inputs of some runs of an op.
struct InputSizes {
    std::map<StringId, double> microsOfShapes;
    double elements = 0;
    double runCount = 0;

    void add(const Profile& profile, const Signature& signature, double runMicros)
    {
        microsOfShapes[signature.shapesText] += runMicros;
        ++runCount;
        for (const Operand& operand : signature.operands)
            elements += profile.elementCountOf(operand.shape);
    }

    StringId mainShapes() const
    {
        return std::ranges::max_element(microsOfShapes, {}, [](const auto& entry) { return entry.second; })->first;
    }
};

} // namespace

RankExcess::RankExcess(const Inspection& inspection, RankId rank)
    : byStack(inspection.calls.stacks.size()), m_inspection(inspection), m_rank(rank),
      m_rankCount(static_cast<double>(inspection.coverage.size()))
{
    const DependencyGraph& graph = inspection.graph;
    for (const OnPath& onPath : inspection.path()) {
        if (const std::optional<Work> work = workOf(onPath.piece); work && graph.resourceOf(onPath.piece).rank == rank)
            m_times[*work].onPath += onPath.micros;
    }
    inspection.forEachPiece([&](PieceId piece, double perStep) {
        if (const std::optional<Work> work = workOf(piece)) {
            const double pieceMicros = inspection.profile.micros(graph.pieces[piece].time.length());
            m_microsOnRank[{*work, graph.resourceOf(piece).rank}] += pieceMicros * perStep * m_rankCount;
        }
    });

    for (auto& [work, times] : m_times) {
        for (const RankCoverage& each : inspection.coverage) {
            const auto found = m_microsOnRank.find({work, each.rank});
            const double onRank = found == m_microsOnRank.end() ? 0 : found->second;
            if (each.rank == rank)
                times.own = onRank;
            else
                times.meanOfOthers += onRank / (m_rankCount - 1);
        }
        const auto [stack, type, kernel] = work;
        micros += times.excess();
        microsOnlyHere += times.isOnlyHere() ? times.excess() : 0;
        if (stack)
            byStack[stack] += times.excess();
        if (type)
            byType[type] += times.excess();
    }
    byStack = inspection.calls.withCallees(std::move(byStack));
}

/// Returns the work that the piece is part of. It is none for communication, and for a thread that only waits its turn.
std::optional<RankExcess::Work> RankExcess::workOf(PieceId piece) const
{
    const Owner& owner = m_inspection.ownerOf(piece);
    const Resource& resource = m_inspection.graph.resourceOf(piece);
    const bool isOnMain = resource.kind == Resource::Kind::MainThread;
    if (owner.activity == Activity::Communication || resource.kind == Resource::Kind::BackgroundThread ||
        (!owner.slice && !isOnMain))
        return std::nullopt;
    return Work(stackOf(m_inspection, owner), owner.slice ? m_inspection.typeOf(owner.slice) : StringId(),
                resource.isThread() ? StringId() : m_inspection.profile.kernelNameOf(owner.slice));
}

const RankExcess::Times* RankExcess::excessOf(PieceId piece) const
{
    const std::optional<Work> work = workOf(piece);
    const auto found = work ? m_times.find(*work) : m_times.end();
    return found != m_times.end() && found->second.excess() > 0 ? &found->second : nullptr;
}

Scenario RankExcess::evenedOut() const
{
    Scenario even = m_inspection.unchanged();
    m_inspection.forEachPiece([&](PieceId piece, double) {
        const Times* times = excessOf(piece);
        const RankId rank = m_inspection.graph.resourceOf(piece).rank;
        const auto onRank =
            times != nullptr ? m_microsOnRank.find({workOf(piece).value_or(Work()), rank}) : m_microsOnRank.end();
        if (onRank == m_microsOnRank.end() || (times->isOnlyHere() && rank != m_rank))
            return;
        const double sharedOut = times->isOnlyHere() ? 0 : (times->own - times->meanOfOthers) / m_rankCount;
        even.factors[piece] = static_cast<float>((times->meanOfOthers + sharedOut) / onRank->second);
    });
    return even;
}

bool RankExcess::isMostlyExcess(PieceId piece) const
{
    const Times* times = m_inspection.graph.resourceOf(piece).rank == m_rank ? excessOf(piece) : nullptr;
    return times != nullptr && times->excess() > times->own / 2;
}

std::optional<std::pair<StringId, StringId>> RankExcess::largerShapesOf(StringId type) const
{
    constexpr double kClearlyLarger = 1.05;
    const Profile& profile = m_inspection.profile;
    InputSizes own;
    InputSizes others;
    m_inspection.forEachPiece([&](PieceId piece, double) {
        const SliceId slice = m_inspection.ownerOf(piece).slice;
        const SignatureId signature =
            slice && m_inspection.typeOf(slice) == type ? profile.detailsOf(slice).signature : SignatureId();
        if (signature && excessOf(piece) != nullptr) {
            (m_inspection.graph.resourceOf(piece).rank == m_rank ? own : others)
                .add(profile, profile.signatures[signature],
                     profile.micros(m_inspection.graph.pieces[piece].time.length()));
        }
    });
    const bool isLarger = own.runCount > 0 && others.runCount > 0 &&
                          own.elements / own.runCount > kClearlyLarger * others.elements / others.runCount;
    if (!isLarger || own.mainShapes() == others.mainShapes())
        return std::nullopt;
    return std::pair(own.mainShapes(), others.mainShapes());
}

} // namespace opscope
