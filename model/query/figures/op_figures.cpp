#include "query/figures/op_figures.h"

#include "base/parallel.h"
#include "costs/cost_index.h"
#include "profile/digest.h"
#include "query/figures/cost_figures.h"

namespace opscope {
namespace {

FigureTable<OpId> measureOps(const Profile& profile, const Period& period)
{
    const Slices& slices = profile.slices;
    FigureTable<OpId> table(profile.ops.size());
    const auto columnIf = [&](bool isNeeded, Figure figure) {
        return isNeeded ? table.columnToChange(figure) : std::span<std::int64_t>();
    };
    const std::span<std::int64_t> times = table.columnToChange(Figure::Time);
    const std::span<std::int64_t> runCounts = table.columnToChange(Figure::Runs);
    const std::span<std::int64_t> cpuTimes = columnIf(slices.any(SliceKind::Cpu), Figure::CpuTime);
    const std::span<std::int64_t> acceleratorTimes =
        columnIf(slices.any(SliceKind::Accelerator), Figure::AcceleratorTime);
    period.forEachSlice([&](SliceId slice, Ticks ticks) {
        const std::size_t op = slices.op[slice].index;
        times[op] += ticks;
        (slices.kind[slice] == SliceKind::Cpu ? cpuTimes : acceleratorTimes)[op] += ticks;
        runCounts[op] += slices.counted[slice];
    });
    for (const OpRecord& record : profile.opRecords) {
        if (!period.holds(record))
            continue;
        table.add(record.op, Figure::Runs, record.runCount);
        table.add(record.op, Figure::RequestedBytes, record.requestedBytes);
        table.add(record.op, Figure::PeakBytes, record.peakBytes);
        table.add(record.op, Figure::ResidualBytes, record.residualBytes);
        table.add(record.op, Figure::OutputBytes, record.outputBytes);
    }
    for (const OpId id : profile.ops.ids()) {
        const Op& op = profile.ops[id];
        Figures figures = table[id];
        divide(figures, period.divisorOf(op));
        figures[Figure::Parameters] = op.parameters;
        // As in tfprof, an op that no step mentions keeps its static flops.
        figures[Figure::Flops] = op.flopsPerRun * (op.recordedSteps == 0 ? 1 : figures[Figure::Runs]);
        figures[Figure::Ops] = op.continuesOp ? 0 : 1;
        table.set(id, figures);
    }
    table.shareEqualColumns();
    return table;
}

struct RecentOpFigures {
    using Key = std::pair<Period::Key, PeakChoice>;

    mutable std::mutex mutex;
    mutable std::array<std::pair<Key, std::shared_ptr<const FigureTable<OpId>>>, 2> newestFirst;
};

struct RecordedFigures {
    explicit RecordedFigures(const ProfileIndex& index);

    std::array<bool, kFigureCount> has{};
};

RecordedFigures::RecordedFigures(const ProfileIndex& index)
{
    const Profile& profile = index.profile();
    const auto add = [&](Figure figure, bool isThere) {
        bool& known = has[static_cast<std::size_t>(figure)];
        known = known || isThere;
    };
    add(Figure::Flops, profile.hasFlopsOfSlices() && costsOf(index).hasFlops);
    add(Figure::CpuTime, profile.slices.any(SliceKind::Cpu));
    add(Figure::AcceleratorTime, profile.slices.any(SliceKind::Accelerator));
    for (const Figure figure : {Figure::Time, Figure::Runs})
        add(figure, profile.slices.any(SliceKind::Cpu) || profile.slices.any(SliceKind::Accelerator));
    for (const auto& digest : profile.digests) {
        for (const Figure figure : {Figure::Time, Figure::AcceleratorTime, Figure::Runs, Figure::Ops})
            add(figure, true);
        for (const KernelDigest& kernel : digest->kernels)
            add(Figure::Flops, std::ranges::any_of(kernel.steps, [](const auto& step) { return step.flops > 0; }));
    }
    for (const OpRecord& record : profile.opRecords) {
        add(Figure::Runs, record.runCount != 0);
        add(Figure::RequestedBytes, record.requestedBytes != 0);
        add(Figure::PeakBytes, record.peakBytes != 0);
        add(Figure::ResidualBytes, record.residualBytes != 0);
        add(Figure::OutputBytes, record.outputBytes != 0);
    }
    for (const Op& op : profile.ops) {
        add(Figure::Ops, true);
        add(Figure::Parameters, op.parameters != 0);
        add(Figure::Flops, op.flopsPerRun != 0);
    }
}

} // namespace

std::shared_ptr<const FigureTable<OpId>> opFiguresOf(const ProfileIndex& index, const Period& period,
                                                     const PeakChoice& peaks)
{
    const auto& recent = index.cached<RecentOpFigures>([] { return RecentOpFigures(); });
    const std::lock_guard lock(recent.mutex);
    const RecentOpFigures::Key key(period.key(), peaks);
    auto& newest = recent.newestFirst[0];
    if (newest.first != key)
        std::swap(newest, recent.newestFirst[1]);
    if (newest.first != key) {
        // The flops are added next, so their index is built meanwhile.
        const auto costs = inBackground([&] { return index.profile().hasFlopsOfSlices() ? &costsOf(index) : nullptr; });
        FigureTable<OpId> figures = measureOps(index.profile(), period);
        addFlopsToOps(index, period, peaks, figures);
        newest = {key, std::make_shared<const FigureTable<OpId>>(std::move(figures))};
    }
    return newest.second;
}

bool recordsFigure(const ProfileIndex& index, Figure figure)
{
    return index.cached<RecordedFigures>([&] { return RecordedFigures(index); }).has[static_cast<std::size_t>(figure)];
}

} // namespace opscope
