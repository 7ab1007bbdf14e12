/// The kernels view: a row for each full name of a kernel or a copy.

#include "profile/digest.h"
#include "query/figures/list_builder.h"
#include "query/figures/reduced_kernels.h"
#include "query/run_groups.h"

#include <algorithm>

namespace opscope {
namespace {

/// The accounted runs on accelerators, in any step.
std::vector<RunId> kernelsOf(const MeasuredTree& measured)
{
    const Runs& runs = measured.index->profile().runs;
    std::vector<RunId> kernels;
    for (const RunId run : runs.ids()) {
        if (runs.kind[run] == RunKind::Accelerator && measured.accounting->counts(runs.op[run]))
            kernels.push_back(run);
    }
    return kernels;
}

/// Adds a row for each name, in the order of names.
Column<StringId, NodeId> addRows(const Profile& profile, const std::vector<RunId>& kernels, ListBuilder& list)
{
    Column<StringId, bool> isListed(profile.strings.size());
    std::vector<StringId> names;
    for (const RunId run : kernels) {
        const StringId name = profile.kernelNameOf(run);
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
    const std::vector<RunId> kernels = kernelsOf(measured);
    const Column<StringId, NodeId> rowOfName = addRows(profile, kernels, list);

    // Runs outside the period are placed too, so that a selected row still means the same runs in another step.
    absl::flat_hash_map<std::tuple<NodeId, OpId, StringId>, NodeId> groups;
    for (const RunId run : kernels) {
        const NodeId row = rowOfName[profile.kernelNameOf(run)];
        NodeId innermost = row;
        if (isSplit) {
            const OpId op = profile.runs.op[run];
            const StringId key = groupKeyOf(profile, run, options.groupBy);
            NodeId& group = groups[{row, op, key}];
            if (!group)
                group = list.group(row, groupLabel(profile, op, key, options.groupBy));
            innermost = group;
        }
        list.place(run, innermost);
        if (const std::optional<Ticks> ticks = period.timeOf(run)) {
            list.count(row, run, *ticks, true);
            if (isSplit)
                list.count(innermost, run, *ticks, true);
        }
    }
    list.finish();
}

std::optional<View::Lack> lackOfKernels(const Profile& profile)
{
    const auto hasKernels = [](const auto& digest) { return !digest->kernels.empty(); };
    if (profile.runs.any(RunKind::Accelerator) || std::ranges::any_of(profile.digests, hasKernels))
        return std::nullopt;
    return View::Lack{"This recording has no kernels",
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
    .lackIn = lackOfKernels,
    .setDefaults = setDefaultsOfKernels,
    .leadColumns = {"class", "micros", "share", "runs"},
    .detailColumns = {"occupancy", "median_micros", "p99_micros", "max_micros", "launch_delay_micros", "grid", "block",
                      "registers", "shared_memory_bytes", "launch_configs"},
    .nameOrder = "short_name",
    .lackedFigures = {Figure::CpuTime, Figure::RequestedBytes, Figure::PeakBytes, Figure::ResidualBytes,
                      Figure::OutputBytes, Figure::Parameters},

    .groupings = {Grouping::Op, Grouping::Device},
    .aliases = {"short_name", "class"},

    .readsDigests = true,
};

} // namespace opscope
