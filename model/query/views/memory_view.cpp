#include "base/text.h"
#include "memory/purposes.h"
#include "query/figures/live_memory.h"
#include "query/figures/wall_figures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

/// The memory view shows what is alive in one pool at one moment, by code, scope, op or class.
namespace opscope {
namespace {

/// Builds the tree for memory by class. The rows of the purposes come first, in the order of `kPurposeNames`.
ViewTree buildClassTree(const Progress& progress)
{
    TreeBuilder builder(progress);
    for (const std::string_view name : kPurposeNames)
        builder.add({.parent = ViewTree::root(), .label = builder.label(name)});
    addOwnerlessRows(builder);
    return builder.finish();
}

/// Says what the peak is made of and how full the device then is. The result is empty if neither is known.
std::string describePeakOf(const Pool& pool, std::int64_t peakBytes, const PurposeBytes& bytes)
{
    constexpr double kLeastShare = 0.005;
    const auto shareOf = [&](std::int64_t part) { return static_cast<double>(part) / static_cast<double>(peakBytes); };
    std::vector<std::string> parts;
    for (const Purpose purpose : {Purpose::Activations, Purpose::Gradients, Purpose::OptimizerState,
                                  Purpose::Parameters, Purpose::Temporaries}) {
        const std::string_view name = shortNameOf(purpose);
        if (peakBytes > 0 && shareOf(bytes[purpose]) >= kLeastShare)
            parts.push_back(fmt::format("{} {}", units::percent(shareOf(bytes[purpose]), 0), name));
    }
    if (!parts.empty() && shareOf(bytes.beforeRecording) >= kLeastShare)
        parts.push_back(units::percent(shareOf(bytes.beforeRecording), 0) + " from before the recording");
    if (!parts.empty() && shareOf(bytes[Purpose::Unknown]) >= kLeastShare)
        parts.push_back(units::percent(shareOf(bytes[Purpose::Unknown]), 0) + " other");

    std::string words;
    if (pool.capacityBytes) {
        const auto capacity = static_cast<double>(*pool.capacityBytes);
        words = fmt::format(". The peak fills {} of the device's {}",
                            units::percent(static_cast<double>(peakBytes) / capacity, 0), units::bytes(capacity));
    }
    if (!parts.empty())
        words += fmt::format("{} {}", words.empty() ? ". The peak is" : ", and is", fmt::join(parts, ", "));
    return words;
}

std::string headlineOf(const Profile& profile, const LiveMemory& memory, const PurposeBytes& atPeak)
{
    const Pool& pool = *memory.pool;
    const auto bytesText = [](std::int64_t bytes) { return units::bytes(static_cast<double>(bytes)); };
    const auto when = [&](Moment moment) {
        return profile.lacksTimes ? "event " + units::grouped(pool.timeOf(moment))
                                  : units::time(profile.micros(pool.timeOf(moment)));
    };
    std::string words =
        fmt::format("{} holds {} at {}, ", pool.name, bytesText(pool.bytesAt(memory.moment)), when(memory.moment));
    words += memory.moment == memory.peak ? "its peak"
                                          : fmt::format("and {} at its peak", bytesText(pool.bytesAt(memory.peak)));
    if (const std::optional<std::int64_t> reserved = pool.reservedAt(pool.timeOf(memory.moment)))
        words += fmt::format("; {} is reserved", bytesText(*reserved));
    words += describePeakOf(pool, pool.bytesAt(memory.peak), atPeak);
    if (const std::vector<OutOfMemory>& failures = pool.counter().failures; !failures.empty())
        words += fmt::format(". Out of memory at {}: {}", when(failures.back().sample), describe(failures.back()));
    return words;
}

std::vector<MeasuredTree::Fact> factsOf(const LiveMemory& memory, const PurposeBytes& atPeak)
{
    const Pool& pool = *memory.pool;
    std::vector<MeasuredTree::Fact> facts{{.key = "pool", .text = pool.name},
                                          {"allocated_bytes", pool.bytesAt(memory.moment)},
                                          {"peak_bytes", pool.bytesAt(memory.peak)},
                                          {"reserved_bytes", pool.reservedAt(pool.timeOf(memory.moment))},
                                          {"capacity_bytes", pool.capacityBytes},
                                          {"peak_activation_bytes", atPeak[Purpose::Activations]},
                                          {"peak_gradient_bytes", atPeak[Purpose::Gradients]},
                                          {"peak_optimizer_bytes", atPeak[Purpose::OptimizerState]}};
    if (const std::vector<OutOfMemory>& failures = pool.counter().failures; !failures.empty()) {
        facts.insert(facts.end(), {{"oom_count", std::ssize(failures)},
                                   {"oom_requested_bytes", failures.back().requestedBytes},
                                   {"oom_device_free_bytes", failures.back().deviceFreeBytes},
                                   {"oom_reserved_free_bytes", failures.back().reservedFreeBytes},
                                   {"oom_largest_free_block_bytes", failures.back().largestFreeBlockBytes}});
    }
    return facts;
}

/// Returns the view whose rows the memory view borrows, or null if its rows are the classes of memory.
const View* lenderOfRows(const Options& options)
{
    constexpr std::array<const View*, 4> kLenders{&kCodeView, &kScopeView, &kOpView, nullptr};
    return kLenders[static_cast<std::size_t>(options.memoryBy)];
}

void measureMemory(MeasuredTree& measured, const Options& options, const Period& period, const Progress& progress)
{
    const ProfileIndex& index = *measured.index;
    Options ungrouped = options;
    ungrouped.groupBy = Grouping::None;
    ungrouped.mergeRepeats = false;
    if (const View* lender = lenderOfRows(options))
        lender->measure(measured, ungrouped, period, progress);
    else
        measureMembers(measured, cachedTree(index, "class", [&] { return buildClassTree(progress); }), false);
    // Only the rows that hold memory are listed. Measuring the live bytes marks those as accounted again.
    std::ranges::fill(measured.accounted, 0);

    const std::optional<LiveMemory> memory = chooseMemory(index, options, period);
    if (!memory) {
        measured.headline = "No memory was recorded";
        measured.facts = {{"pool"}, {"allocated_bytes"}, {"peak_bytes"}, {"reserved_bytes"}};
        return;
    }
    const PurposeBytes atPeak = bytesByPurpose(index, *memory->pool, memory->peak);
    measured.headline = headlineOf(index.profile(), *memory, atPeak);
    measured.facts = factsOf(*memory, atPeak);
}

std::optional<View::EmptyState> emptyStateOfMemory(const Profile& profile)
{
    if (std::ranges::any_of(profile.counters, Pools::isPool))
        return std::nullopt;
    if (profile.mean == Mean::PerOp) {
        return View::EmptyState{
            "This recording has no allocations",
            "Only a GPU's are read, and early versions of TensorFlow record none. The Op tab has each "
            "op's requested and peak bytes."};
    }
    return View::EmptyState{
        "This recording has no allocations",
        "Give opscope record the option --memory, give PyTorch's profiler profile_memory=True, or open a file from "
        "torch.cuda.memory._dump_snapshot. A timeline export keeps only the totals."};
}

void setDefaultsOfMemory(Options& options)
{
    options.maxDepth = Options::kAnyDepth;
    options.orderBy = kLiveKey;
    options.select = {std::string(kLiveKey)};
    options.foldLibrary = true;
}

} // namespace

const View kMemoryView{
    .name = "memory",
    .title = "&Memory",
    .rowTitle = "Held by",
    .rows = View::Rows::Blocks,
    .chart = View::Chart::Memory,
    .measure = measureMemory,
    .emptyStateFor = emptyStateOfMemory,
    .setDefaults = setDefaultsOfMemory,
    .whatIfView = lenderOfRows,
    .mainMeasure = kLiveKey,
    .leadColumns = {"place", kLiveKey, kGrowthKey},
    .changeColumns = {"baseline_live_bytes", "baseline_growth_bytes"},
    .hasFrames = true,
    .hasScopes = true,
};

} // namespace opscope
