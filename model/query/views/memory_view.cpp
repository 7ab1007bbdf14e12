#include "memory/purposes.h"
#include "query/figures/live_memory.h"
#include "query/figures/wall_figures.h"

#include <fmt/format.h>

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

std::string headlineOf(const Profile& profile, const LiveMemory& memory)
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
    if (const std::vector<OutOfMemory>& failures = pool.counter().failures; !failures.empty())
        words += fmt::format(". Out of memory at {}: {}", when(failures.back().sample), describe(failures.back()));
    return words;
}

std::vector<MeasuredTree::Fact> factsOf(const std::optional<LiveMemory>& memory)
{
    if (!memory)
        return {{"pool"}, {"allocated_bytes"}, {"peak_bytes"}, {"reserved_bytes"}};
    const Pool& pool = *memory->pool;
    std::vector<MeasuredTree::Fact> facts{{.key = "pool", .text = pool.name},
                                          {"allocated_bytes", pool.bytesAt(memory->moment)},
                                          {"peak_bytes", pool.bytesAt(memory->peak)},
                                          {"reserved_bytes", pool.reservedAt(pool.timeOf(memory->moment))}};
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
    if (const View* lender = lenderOfRows(options))
        lender->measure(measured, ungrouped, period, progress);
    else
        measureMembers(measured, cachedTree(index, "class", [&] { return buildClassTree(progress); }), false);
    // Only the rows that hold memory are listed. Measuring the live bytes marks those as accounted again.
    std::ranges::fill(measured.accounted, 0);

    const std::optional<LiveMemory> memory = chooseMemory(index, options, period);
    measured.headline = memory ? headlineOf(index.profile(), *memory) : "No memory was recorded";
    measured.facts = factsOf(memory);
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
        "Give PyTorch's profiler profile_memory=True, or open a file from torch.cuda.memory._dump_snapshot. "
        "A timeline export keeps only the totals."};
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
