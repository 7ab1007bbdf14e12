/// The kernels view has a row for each full name of a kernel or a copy.

#include "profile/digest.h"
#include "query/figures/list_builder.h"
#include "query/figures/reduced_kernels.h"
#include "query/slice_groups.h"

#include <algorithm>

namespace opscope {
namespace {

/// Returns the accounted slices on accelerators, in any step.
std::vector<SliceId> kernelsOf(const MeasuredTree& measured)
{
    const Slices& slices = measured.index->profile().slices;
    std::vector<SliceId> kernels;
    for (const SliceId slice : slices.ids()) {
        if (slices.kind[slice] == SliceKind::Accelerator && measured.accounting->counts(slices.op[slice]))
            kernels.push_back(slice);
    }
    return kernels;
}

/// Adds a row for each name, in the order of names.
Column<StringId, NodeId> addRows(const Profile& profile, const std::vector<SliceId>& kernels, ListBuilder& list)
{
    Column<StringId, bool> isListed(profile.strings.size());
    std::vector<StringId> names;
    for (const SliceId slice : kernels) {
        const StringId name = profile.kernelNameOf(slice);
        if (!isListed[name])
            names.push_back(name);
        isListed[name] = true;
    }
    std::sort(names.begin(), names.end(),
              [&](StringId a, StringId b) { return profile.strings[a] < profile.strings[b]; });

    Column<StringId, NodeId> rowOfName(profile.strings.size());
    for (const StringId name : names)
        rowOfName[name] = list.addRow(profile.strings[name]);
    return rowOfName;
}

void measureKernels(MeasuredTree& measured, const Options& options, const Period& period, const Progress& progress)
{
    const Profile& profile = measured.index->profile();
    if (profile.isReduced())
        return measureReducedKernels(measured, options, period, progress);
    const bool isSplit = options.groupBy != Grouping::None && options.groupBy != Grouping::Kernel;
    ListBuilder list(measured, period, progress);
    const std::vector<SliceId> kernels = kernelsOf(measured);
    const Column<StringId, NodeId> rowOfName = addRows(profile, kernels, list);

    // Slices outside the period are placed too, so that a selected row still means the same slices in another step.
    absl::flat_hash_map<std::tuple<NodeId, OpId, StringId>, NodeId> groups;
    for (const SliceId slice : kernels) {
        const NodeId row = rowOfName[profile.kernelNameOf(slice)];
        NodeId innermost = row;
        if (isSplit) {
            const OpId op = profile.slices.op[slice];
            const StringId key = groupKeyOf(profile, slice, options.groupBy);
            NodeId& group = groups[{row, op, key}];
            if (!group)
                group = list.group(row, groupLabel(profile, op, key, options.groupBy));
            innermost = group;
        }
        list.place(slice, innermost);
        if (const std::optional<Ticks> ticks = period.timeOf(slice)) {
            list.count(row, slice, *ticks, true);
            if (isSplit)
                list.count(innermost, slice, *ticks, true);
        }
    }
    list.finish();
}

std::optional<View::EmptyState> emptyStateOfKernels(const Profile& profile)
{
    const auto hasKernels = [](const auto& digest) { return !digest->kernels.empty(); };
    if (profile.slices.any(SliceKind::Accelerator) || std::ranges::any_of(profile.digests, hasKernels))
        return std::nullopt;
    return View::EmptyState{"This recording has no kernels",
                            "Nothing ran on a GPU or TPU, or the profiler did not record it. PyTorch needs "
                            "ProfilerActivity.CUDA among its activities, and TensorFlow and JAX need libcupti."};
}

void setDefaultsOfKernels(Options& options)
{
    options.maxDepth = Options::kAnyDepth;
    options.orderBy = "micros";
}

} // namespace

const View kKernelsView{
    .name = "kernels",
    .title = "&Kernels",
    .rowTitle = "Kernel",
    .layout = View::Layout::List,
    .rows = View::Rows::Kernels,
    .measure = measureKernels,
    .emptyStateFor = emptyStateOfKernels,
    .setDefaults = setDefaultsOfKernels,
    .leadColumns = {"class", "micros", "share", "runs"},
    .detailColumns = {"occupancy", "median_micros", "p99_micros", "max_micros", "launch_delay_micros", "grid", "block",
                      "registers", "shared_memory_bytes", "launch_configs"},
    .openingColumns = {"class", "micros", kWallKey, "runs", "median_micros", "teraflops_per_s", kCopyRateKey},
    .nameOrder = "short_name",
    .lackedFigures = {Figure::CpuTime, Figure::RequestedBytes, Figure::PeakBytes, Figure::ResidualBytes,
                      Figure::OutputBytes, Figure::Parameters},

    .groupings = {Grouping::Op, Grouping::Device},
    .aliases = {"short_name", "class"},

    .readsDigests = true,
};

} // namespace opscope
