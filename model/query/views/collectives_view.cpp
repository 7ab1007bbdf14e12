#include "query/figures/own_rows.h"

#include <fmt/format.h>

/// The collectives view has a row for each group, kind, type and size.
namespace opscope {
namespace {

// clang-format off
const auto kCollectiveMeasures = std::to_array<Measure>({
    {.key = "group", .title = "Group", .help = "The name of the process group", .unit = Unit::Text, .widthInDigits = 7,
     .identifiesRow = true},
    {.key = "group_ranks", .title = "Members", .help = "The ranks of the group, as the trace lists them", .unit = Unit::Text,
     .widthInDigits = 20, .identifiesRow = true},
    {.key = "group_size", .title = "Ranks", .help = "The size of the group, or of the job where the trace names no group",
     .widthInDigits = 7},
    {.key = "type", .title = "Type", .help = "The type of the elements", .unit = Unit::Text, .widthInDigits = 9,
     .identifiesRow = true},
    {.key = "bytes", .title = "Size", .help = "The whole buffer of one call", .unit = Unit::Bytes, .identifiesRow = true},
    {.key = "runs", .field = "run_count", .title = "Count", .help = "The number of calls on one rank", .widthInDigits = 7},
    {.key = "transfer_micros", .title = "Transfer", .help = "The time after the last rank that is needed has arrived", .unit = Unit::Micros},
    {.key = "wait_micros", .title = "Wait", .help = "The time before that rank has arrived, as the mean over ranks",
     .unit = Unit::Micros},
    {.key = "exposed_micros", .title = "Exposed", .help = "The time that compute does not hide, as the mean over ranks",
     .unit = Unit::Micros},
    {.key = "algorithm_gb_per_s", .title = "Algo GB/s", .help = "The size over the transfer time", .unit = Unit::Rate,
     .lowerBoundUnlessZero = "missing_ranks"},
    {.key = "bus_gb_per_s", .title = "Bus GB/s", .help = "The rate on each link, which can be set against the hardware's",
     .unit = Unit::Rate, .lowerBoundUnlessZero = "missing_ranks"},
    {.key = "missing_ranks", .title = "Missing",
     .help = "Ranks of the group that were not seen in a call. Waiting for them counts as transfer", .widthInDigits = 8},
});
// clang-format on

/// Returns the multiple of the buffer that crosses each link, or NaN if the kind of collective has no such factor.
double busFactorOf(CollectiveKind kind, double ranks)
{
    switch (kind) {
    case CollectiveKind::AllReduce:
        return 2 * (ranks - 1) / ranks;
    case CollectiveKind::AllGather:
    case CollectiveKind::ReduceScatter:
    case CollectiveKind::AllToAll:
    case CollectiveKind::Gather:
    case CollectiveKind::Scatter:
    case CollectiveKind::Dispatch:
    case CollectiveKind::Combine:
        return (ranks - 1) / ranks;
    case CollectiveKind::Broadcast:
    case CollectiveKind::Reduce:
    case CollectiveKind::SendReceive:
        return 1;
    case CollectiveKind::Barrier:
    case CollectiveKind::Other:
        break;
    }
    return NAN;
}

/// Adds two times as whole nanoseconds. Those add up exactly, so the order of the ranks does not change the
/// last digit of a sum.
double plusMicros(double sumMicros, double micros)
{
    constexpr double kNanosPerMicro = 1000;
    return (std::round(sumMicros * kNanosPerMicro) + std::round(micros * kNanosPerMicro)) / kNanosPerMicro;
}

/// Sums some calls of collectives over all ranks.
struct CollectiveSums {
    std::set<std::uint32_t> participants;
    double calls = 0;
    double transferMicros = 0;
    double waitMicros = NAN;
    double exposedMicros = 0;
    std::int64_t fewestParticipants = std::numeric_limits<std::int64_t>::max();
    std::int64_t mostParticipants = 0;
    std::vector<SliceId> slices;

    void add(const Job& job, const Job::Call& call)
    {
        participants.insert(call.participant);
        ++calls;
        transferMicros = plusMicros(transferMicros, call.transferMicros());
        if (!std::isnan(call.waitMicros))
            waitMicros = plusMicros(std::fmax(waitMicros, 0), call.waitMicros);
        exposedMicros = plusMicros(exposedMicros, call.exposedMicros);
        const std::int64_t participantCount = call.match ? std::ssize(job.matches[call.match].calls) : 1;
        fewestParticipants = std::min(fewestParticipants, participantCount);
        mostParticipants = std::max(mostParticipants, participantCount);
    }
};

NodeId addRow(OwnRows& rows, const CollectiveShape& shape, const CollectiveSums& sums, double steps)
{
    const double divisor = steps * static_cast<double>(sums.participants.size());
    const std::int64_t knownSize = shape.groupSize > 0         ? shape.groupSize
                                   : sums.mostParticipants > 1 ? sums.mostParticipants
                                                               : 0;
    const double groupSize = knownSize > 0 ? static_cast<double>(knownSize) : NAN;
    const double bytes = shape.bytes ? static_cast<double>(*shape.bytes) : NAN;
    const double gbPerSecond =
        sums.transferMicros > 0 ? bytes * sums.calls / sums.transferMicros / kBytesPerMicroInGb : NAN;
    const std::int64_t neededCount = shape.kind == CollectiveKind::SendReceive ? 2 : knownSize;
    const double missing =
        neededCount > 0 ? static_cast<double>(std::max<std::int64_t>(neededCount - sums.fewestParticipants, 0)) : NAN;
    return rows.add(kCollectiveKindNames[static_cast<std::size_t>(shape.kind)],
                    (sums.transferMicros + std::fmax(sums.waitMicros, 0)) / divisor, sums.calls / divisor,
                    {shape.group, shape.members, groupSize, shape.elementType, bytes, sums.calls / divisor,
                     sums.transferMicros / divisor, sums.waitMicros / divisor, sums.exposedMicros / divisor,
                     gbPerSecond, gbPerSecond * busFactorOf(shape.kind, groupSize), missing});
}

std::string headlineOf(const CollectiveSums& all, const MeasuredTree& measured)
{
    if (all.participants.empty())
        return fmt::format("No collectives ({})", measured.period);
    const double divisor =
        static_cast<double>(measured.figures.scale.steps) * static_cast<double>(all.participants.size());
    const std::string wait = std::isnan(all.waitMicros)
                                 ? "; waiting cannot be told from transfer without the other ranks"
                                 : " and " + units::time(all.waitMicros / divisor) + " of waiting";
    return fmt::format("On each rank {} is exposed, of {} of transfer{} ({})", units::time(all.exposedMicros / divisor),
                       units::time(all.transferMicros / divisor), wait, measured.period);
}

void measureCollectives(MeasuredTree& measured, const Options& /*options*/, const Period& period,
                        const Progress& progress)
{
    OwnRows rows(measured, period, progress);
    const Job& job = rows.job();
    const Accounting& accounting = *measured.accounting;
    std::vector<bool> isParticipantCounted;
    for (const Job::Member& member : job.members) {
        for (const std::string& device : member.devices)
            isParticipantCounted.push_back(accounting.passesAll() || accounting.matchesDevice(device));
    }

    Column<ShapeRowId, CollectiveSums> sums(job.shapes.size());
    CollectiveSums all;
    for (const Job::Call& call : job.calls) {
        const bool isCounted = isParticipantCounted[call.participant] ||
                               (call.slice && accounting.counts(measured.index->profile().slices.op[call.slice]));
        if (isCounted && call.slice)
            sums[call.shape].slices.push_back(call.slice);
        if (isCounted && Job::holds(period, call)) {
            sums[call.shape].add(job, call);
            all.add(job, call);
        }
    }

    std::vector<ShapeRowId> shapes;
    for (const ShapeRowId shape : sums.ids()) {
        if (sums[shape].calls > 0)
            shapes.push_back(shape);
    }
    std::ranges::sort(shapes, [&](ShapeRowId a, ShapeRowId b) { return job.shapes[a] < job.shapes[b]; });
    for (const ShapeRowId shape : shapes) {
        const NodeId row = addRow(rows, job.shapes[shape], sums[shape], static_cast<double>(period.scale().steps));
        for (const SliceId slice : sums[shape].slices)
            rows.place(slice, row);
    }
    rows.finish();
    measured.headline = headlineOf(all, measured);
}

std::optional<View::EmptyState> emptyStateOfCollectives(const Profile& profile)
{
    if (profile.isReduced() || profile.slices.any(WorkKind::Collective))
        return std::nullopt;
    return View::EmptyState{"This recording has no collectives",
                            "No kernel of NCCL, RCCL or XLA communicates in it, and no call of gloo."};
}

void setDefaultsOfCollectives(Options& options)
{
    options.maxDepth = Options::kAnyDepth;
    options.orderBy = "micros";
}

} // namespace

const View kCollectivesView{
    .name = "collectives",
    .title = "Co&llectives",
    .rowTitle = "Collective",
    .layout = View::Layout::List,
    .rows = View::Rows::Collectives,
    .chart = View::Chart::Bandwidth,
    .measure = measureCollectives,
    .emptyStateFor = emptyStateOfCollectives,
    .setDefaults = setDefaultsOfCollectives,
    .leadColumns = {"bytes", "runs", "transfer_micros", "wait_micros", "exposed_micros"},
    .detailColumns = {"bus_gb_per_s", "algorithm_gb_per_s", "group_size", "group", "type"},

    .ownMeasures = kCollectiveMeasures,

    .readsDigests = true,
};

} // namespace opscope
