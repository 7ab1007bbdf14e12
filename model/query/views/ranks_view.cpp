#include "query/figures/own_rows.h"
#include "ranks/pipeline.h"
#include "ranks/straggler.h"

#include <fmt/format.h>

/// The ranks view has a row for each process of a job.
namespace opscope {
namespace {

// clang-format off
const auto kRankMeasures = std::to_array<Measure>({
    {.key = "step_micros", .field = "wall_micros", .title = "Wall", .help = "The length of the rank's steps",
     .unit = Unit::Micros},
    {.key = "compute_micros", .title = "Compute", .help = "Time in which its accelerator, or else its host, computes",
     .unit = Unit::Micros},
    {.key = "communication_micros", .title = "Exposed", .help = "Time in collectives that compute does not hide",
     .unit = Unit::Micros},
    {.key = "wait_micros", .title = "Wait",
     .help = "Time in collectives before the last rank arrives. The slowest rank waits least", .unit = Unit::Micros},
    {.key = "times_last", .title = "Times last", .help = "How many collectives it was the last to reach, in all these steps",
     .widthInDigits = 11},
    {.key = "bubble_share", .title = "Bubble",
     .help = "The share of its steps in which it waits for the other stages of a pipeline", .unit = Unit::Share},
    {.key = "clock_offset_micros", .title = "Clock offset",
     .help = "What is added to its host's times to put them on the first rank's clock", .unit = Unit::Micros,
     .widthInDigits = 13},
    {.key = "host", .title = "Host", .help = "The machine, where the trace names it", .unit = Unit::Text, .widthInDigits = 20},
});
// clang-format on

struct RankSums {
    StepSums times;
    double partCount = 0;
    /// Counts the parts in which the rank shares a collective. In the others its waits are unknown, and not 0.
    double partCountWithWaits = 0;
    double waitMicros = 0;
    double timesLast = 0;
};

Column<RankId, RankSums> sumsOf(const Profile& profile, const Job& job, const Period& period)
{
    const bool isCut = period.range() || period.choice().kind == StepChoice::Kind::Stepless;
    Column<RankId, RankSums> sums(job.members.size());
    for (const RankId rank : job.order) {
        for (const Job::Part& part : job.members[rank].parts) {
            if (!period.range() && !period.holds(part.id))
                continue;
            sums[rank].times.wallMicros += part.wallMicros;
            sums[rank].times.computeMicros += part.computeMicros;
            sums[rank].times.communicationMicros += part.communicationMicros;
            ++sums[rank].partCount;
            sums[rank].partCountWithWaits += part.hasWaits ? 1 : 0;
        }
    }
    for (const Job::Call& call : job.calls) {
        // The other figures cover the steps and nothing between them, so waits do too.
        const bool isInParts = call.step || profile.steps.empty() || isCut;
        if (std::isnan(call.waitMicros) || !isInParts || !Job::holds(period, call))
            continue;
        sums[call.rank].waitMicros += call.ownWaitMicros / job.participantCountOf(call.rank);
        sums[call.rank].timesLast += call.isLast ? 1 : 0;
    }
    return sums;
}

void describe(MeasuredTree& measured, const Job& job, const Period& period, const std::vector<StageBubble>& bubbles)
{
    const Profile& profile = measured.index->profile();
    const std::optional<Straggler> straggler = findStraggler(profile, job, period);
    const bool hasBubble = std::ranges::any_of(bubbles, [](const StageBubble& bubble) { return bubble.micros > 0; });
    measured.headline = fmt::format("{} ({}). ", units::counted(std::ssize(job.order), "rank"), measured.period);
    if (straggler)
        measured.headline +=
            fmt::format("The others wait for {}: {}.", profile.rankName(straggler->rank), straggler->evidence());
    else if (profile.isPartialExport)
        measured.headline += "Whether a rank is late cannot be told from this export.";
    else if (job.matches.empty())
        measured.headline += "No collective is shared, so waiting cannot be told.";
    else if (!period.range() && !hasBubble)
        measured.headline += "No rank is late beyond the noise.";
    if (hasBubble)
        measured.headline += fmt::format("{}The pipeline's bubble by stage: {}.", straggler ? " " : "",
                                         describeBubbles(profile, bubbles));
    measured.facts.push_back(
        {.key = "slowest_rank", .text = std::string(straggler ? profile.rankName(straggler->rank) : "")});
}

void measureRanks(MeasuredTree& measured, const Options& /*options*/, const Period& period, const Progress& progress)
{
    const Profile& profile = measured.index->profile();
    OwnRows rows(measured, period, progress);
    const Job& job = rows.job();
    const Column<RankId, RankSums> sumsOfRank = sumsOf(profile, job, period);
    const std::vector<StageBubble> bubbles = bubblesOf(job, period);
    Column<RankId, double> bubbleShares(job.members.size(), NAN);
    for (const StageBubble& bubble : bubbles)
        bubbleShares[bubble.rank] = bubble.shareOfStep;
    for (const RankId rank : job.order) {
        const RankSums& sums = sumsOfRank[rank];
        const Job::Member& member = job.members[rank];
        if (sums.partCount == 0)
            continue;
        const bool isMean = period.choice().isMean();
        const double steps = isMean ? sums.partCount : 1;
        const double stepsWithWaits = isMean && sums.partCountWithWaits > 0 ? sums.partCountWithWaits : steps;
        rows.add(profile.rankTitle(rank), sums.times.wallMicros / steps, sums.partCount / steps,
                 {sums.times.wallMicros / steps, sums.times.computeMicros / steps,
                  sums.times.communicationMicros / steps, member.hasWaits ? sums.waitMicros / stepsWithWaits : NAN,
                  member.hasWaits ? sums.timesLast : NAN, bubbleShares[rank], member.clockOffsetMicros,
                  std::string(profile.strings[profile.ranks[rank].host])});
    }
    rows.finish();
    describe(measured, job, period, bubbles);
}

std::optional<View::EmptyState> emptyStateOfRanks(const Profile& profile)
{
    if (profile.ranks.size() > 1)
        return std::nullopt;
    return View::EmptyState{"This recording has one rank",
                            "Open the folder or the tar archive that holds the traces of all ranks."};
}

void setDefaultsOfRanks(Options& options)
{
    options.maxDepth = Options::kAnyDepth;
    options.orderBy = "times_last";
}

} // namespace

const View kRanksView{
    .name = "ranks",
    .title = "&Ranks",
    .rowTitle = "Rank",
    .layout = View::Layout::List,
    .rows = View::Rows::Ranks,
    .chart = View::Chart::RanksByStep,
    .measure = measureRanks,
    .emptyStateFor = emptyStateOfRanks,
    .setDefaults = setDefaultsOfRanks,
    .leadColumns = {"step_micros", "compute_micros", "communication_micros", "wait_micros", "times_last"},
    .detailColumns = {"bubble_share", "clock_offset_micros", "host"},

    .ownMeasures = kRankMeasures,

    .readsDigests = true,
};

} // namespace opscope
