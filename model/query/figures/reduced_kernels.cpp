#include "query/figures/reduced_kernels.h"

#include "base/errors.h"
#include "measures/combine.h"
#include "profile/digest.h"
#include "query/figures/list_builder.h"
#include "query/figures/run_measures.h"

#include <cmath>
#include <map>

namespace opscope {
namespace {

/// The runs of one name on all ranks, or of all names.
struct KernelSums {
    /// The grid, the block, the registers and the shared memory.
    using Config = std::tuple<std::string_view, std::string_view, std::optional<double>, std::optional<double>>;
    struct ConfigTime {
        const KernelDigest* example = nullptr;
        Ticks ticks = 0;
    };

    Figures figures;
    std::vector<double> micros;
    std::map<Config, ConfigTime> configs;
    std::vector<StringId> devices;
    double delayMicros = 0;
    double delayCount = 0;
    double occupancyByTime = 0;
    double timeWithOccupancy = 0;

    void add(const KernelDigest& kernel, const KernelDigest::OfStep& step, std::int64_t factor, const Profile& profile)
    {
        Ticks ticks = 0;
        for (const Ticks length : step.lengths) {
            micros.push_back(profile.micros(length * factor));
            addRun(figures, RunKind::Accelerator, length * factor, true);
            ticks += length * factor;
        }
        figures[Figure::Flops] += step.flops;
        ConfigTime& config = configs[{kernel.grid, kernel.block, kernel.registers, kernel.sharedMemoryBytes}];
        config = {config.example != nullptr ? config.example : &kernel, config.ticks + ticks};
        delayMicros += step.delayMicros;
        delayCount += static_cast<double>(step.delayCount);
        occupancyByTime += kernel.occupancy.value_or(0) * static_cast<double>(ticks);
        timeWithOccupancy += kernel.occupancy ? static_cast<double>(ticks) : 0;
    }

    /// No one kernel is typical of the root.
    const KernelDigest& typical(bool isRoot) const
    {
        static const KernelDigest kNone;
        return isRoot ? kNone : *std::ranges::max_element(configs, {}, [](const auto& entry) {
                                     return entry.second.ticks;
                                 })->second.example;
    }

    std::string textOf(std::string_view key, bool isRoot) const
    {
        const KernelDigest& kernel = typical(isRoot);
        const std::map<std::string_view, std::string_view> texts{{"short_name", kernel.shortName},
                                                                 {"class", kernel.kernelClass},
                                                                 {"grid", kernel.grid},
                                                                 {"block", kernel.block}};
        return std::string(texts.contains(key) ? texts.at(key) : "");
    }

    double numberOf(const Measure& measure, bool isRoot)
    {
        const std::string_view key = measure.key;
        if (micros.empty())
            return NAN;
        if (key == "median_micros" || key == "p99_micros" || key == "max_micros")
            return orderStatistic(measure.combine, micros);
        if (key == "launch_delay_micros")
            return delayCount > 0 ? delayMicros / delayCount : NAN;
        if (key == "occupancy")
            return timeWithOccupancy > 0 ? occupancyByTime / timeWithOccupancy : NAN;
        if (key == "registers")
            return typical(isRoot).registers.value_or(NAN);
        if (key == "shared_memory_bytes")
            return typical(isRoot).sharedMemoryBytes.value_or(NAN);
        const auto count =
            std::ranges::count_if(configs, [](const auto& entry) { return !entry.second.example->grid.empty(); });
        return key == "launch_configs" && count > 0 ? static_cast<double>(count) : NAN;
    }
};

using SumsByName = std::map<std::string_view, KernelSums>;

void addRank(const Profile& profile, RankId rank, const Period& period, SumsByName& sums, KernelSums& all)
{
    const RankDigest& digest = *profile.digests[rank];
    const std::int64_t factor = profile.ticksPerMicro / digest.ticksPerMicro;
    std::map<KernelSums*, std::set<std::uint32_t>> ops;
    for (const KernelDigest& kernel : digest.kernels) {
        for (const KernelDigest::OfStep& step : kernel.steps) {
            if (!period.holds(step.step ? profile.findStep(*step.step) : StepId()))
                continue;
            KernelSums& row = sums[kernel.name];
            row.add(kernel, step, factor, profile);
            all.add(kernel, step, factor, profile);
            ops[&row].insert(step.ops.begin(), step.ops.end());
            const StringId device = profile.strings.find(deviceNameOn(profile.rankName(rank), kernel.device));
            if (row.devices.empty() || row.devices.back() != device)
                row.devices.push_back(device);
        }
    }
    for (const auto& [row, ofRow] : ops)
        row->figures[Figure::Ops] += std::ssize(ofRow);
}

} // namespace

void measureReducedKernels(MeasuredTree& measured, const Options& options, const Period& period,
                           const Progress& progress)
{
    const Profile& profile = measured.index->profile();
    if (!measured.accounting->passesAll())
        throw UsageError("the kernels of a reduced job cannot be counted by op or device; open the ranks' own traces");
    SumsByName sums;
    KernelSums all;
    for (const RankId rank : profile.ranks.ids()) {
        progress.check();
        addRank(profile, rank, period, sums, all);
    }

    ListBuilder list(measured, period, progress);
    std::vector<KernelSums*> rows{&all};
    for (auto& [name, row] : sums) {
        list.addRow(name, row.figures);
        rows.push_back(&row);
    }
    list.finish();
    for (std::size_t position = 1; position < rows.size(); ++position)
        measured.devicesOfRuns[NodeId(position)] = rows[position]->devices;

    for (const Measure* measure : wantedMeasures(*measured.view, options)) {
        MeasureValues& values = measured.figures.measured.emplace_back(MeasureValues{measure});
        for (KernelSums* row : rows) {
            progress.check();
            if (measure->unit == Unit::Text)
                values.texts.push_back(row->textOf(measure->key, row == &all));
            else
                values.whole.push_back(row->numberOf(*measure, row == &all));
        }
        if (measure->combine == Combine::Sum)
            values.self = values.whole;
    }
}

bool canAnswerFromDigests(const View& view, const Options& options)
{
    const Output::Format format = options.output.format;
    const bool needsRuns = format == Output::Format::Timeline || format == Output::Format::Profile;
    if (!view.readsDigests || needsRuns || options.timeRange || !options.whatIfs.empty() ||
        options.comparesWithItself() || options.step.kind == StepChoice::Kind::Stepless ||
        options.accountTypes != Options().accountTypes)
        return false;
    return options.groupBy == Grouping::None && wantedMeasures(view, options) == wantedMeasures(view, Options());
}

} // namespace opscope
