#include "query/figures/reduced_kernels.h"

#include "base/errors.h"
#include "measures/combine.h"
#include "profile/digest.h"
#include "query/figures/list_builder.h"
#include "query/figures/slice_measures.h"

#include <cmath>
#include <fmt/format.h>
#include <map>

namespace opscope {
namespace {

/// Holds what the digests have of the kernels with one name, or of all kernels.
struct DigestedRow {
    Figures figures;
    std::vector<DigestedSlices> slices;
    std::vector<StringId> devices;
};

/// Gathers the rows from the digests of all ranks.
class DigestedRows {
public:
    DigestedRows(const Profile& profile, const Period& period) : m_profile(profile), m_period(period) {}

    void addRank(RankId rank)
    {
        const RankDigest& digest = *m_profile.digests[rank];
        std::map<DigestedRow*, std::set<std::uint32_t>> opsOfRow;
        for (const KernelDigest& kernel : digest.kernels) {
            const Config config{kernel.grid, kernel.block, kernel.registers, kernel.sharedMemoryBytes};
            const std::size_t configNumber = m_configNumbers.try_emplace(config, m_configNumbers.size()).first->second;
            const StringId device = m_profile.strings->find(deviceNameOn(m_profile.rankName(rank), kernel.device));
            for (const KernelStep& step : kernel.steps) {
                if (!m_period.holds(step.step ? m_profile.steps.find(*step.step) : StepId()))
                    continue;
                DigestedRow& row = byName[kernel.name];
                add({kernel, step, digest.ticksPerMicro, 0, configNumber}, row);
                opsOfRow[&row].insert(step.ops.begin(), step.ops.end());
                if (row.devices.empty() || row.devices.back() != device)
                    row.devices.push_back(device);
            }
        }
        for (const auto& [row, ops] : opsOfRow)
            row->figures[Figure::Ops] += std::ssize(ops);
    }

    std::map<std::string_view, DigestedRow> byName;
    DigestedRow all;

private:
    /// A launch configuration is its grid, its block, its registers and its shared memory.
    using Config = std::tuple<std::string_view, std::string_view, std::optional<double>, std::optional<double>>;

    void add(DigestedSlices slices, DigestedRow& row)
    {
        for (const Ticks length : slices.step.lengths) {
            const Ticks ticks = length * (m_profile.ticksPerMicro / slices.ticksPerMicro);
            addSlice(row.figures, SliceKind::Accelerator, ticks, true);
            slices.ticks += ticks;
        }
        row.figures[Figure::Flops] += slices.step.flops;
        row.slices.push_back(slices);
        all.slices.push_back(slices);
    }

    const Profile& m_profile;
    const Period& m_period;
    std::map<Config, std::size_t> m_configNumbers;
};

/// Returns some slices of the launch configuration that has most of the row's time.
const DigestedSlices& typicalSlicesOf(const DigestedRow& row)
{
    std::map<std::size_t, Ticks> ticksOfConfig;
    for (const DigestedSlices& slices : row.slices)
        ticksOfConfig[slices.configNumber] += slices.ticks;
    return *std::ranges::max_element(row.slices, {},
                                     [&](const DigestedSlices& slices) { return ticksOfConfig[slices.configNumber]; });
}

/// Adds one row's value to `values`. The first row is the root, of which no one kernel is typical.
void addValue(const DigestedRow& row, const Period& period, MeasureValues& values)
{
    const Measure& measure = *values.measure;
    const bool isRoot = values.texts.empty() && values.whole.empty();
    std::span<const DigestedSlices> slices = row.slices;
    if (measure.combine == Combine::Typical)
        slices = isRoot ? slices.first(0) : std::span(&typicalSlicesOf(row), 1);
    if (measure.unit == Unit::Text) {
        values.texts.push_back(slices.empty() ? "" : slices.front().kernel.*measure.digestedText);
        return;
    }
    Samples samples;
    for (const DigestedSlices& each : measure.isKeptInDigests() ? slices : slices.first(0))
        measure.addDigested(each, samples);
    values.whole.push_back(std::move(samples).combined(measure.combine));
    if (measure.combine == Combine::Sum) {
        values.whole.back() /= static_cast<double>(period.scale().steps);
        values.self.push_back(isRoot ? NAN : values.whole.back());
    }
}

void requireMeasures(const Profile& profile, const Options& options)
{
    for (const Measure& measure : measures()) {
        if (options.asksFor(measure.key) && !canMeasure(profile, measure)) {
            throw UsageError(
                fmt::format("{} is not in {}; open the ranks' own traces", measure.key,
                            measure.isKeptInDigests() ? "a digest that an earlier release wrote" : "a digest"));
        }
    }
}

} // namespace

void measureReducedKernels(MeasuredTree& measured, const Options& options, const Period& period,
                           const Progress& progress)
{
    const Profile& profile = measured.index->profile();
    if (!measured.accounting->passesAll())
        throw UsageError("the kernels of a reduced job cannot be counted by op or device; open the ranks' own traces");
    requireMeasures(profile, options);
    DigestedRows digested(profile, period);
    for (const RankId rank : profile.ranks.ids()) {
        progress.check();
        digested.addRank(rank);
    }

    ListBuilder list(measured, period, progress);
    std::vector<const DigestedRow*> rows{&digested.all};
    for (const auto& [name, row] : digested.byName) {
        list.addRow(name, row.figures);
        rows.push_back(&row);
    }
    list.finish();
    for (std::size_t position = 1; position < rows.size(); ++position)
        measured.devicesOfSlices[NodeId(position)] = rows[position]->devices;

    for (const Measure* measure : wantedMeasures(*measured.view, options)) {
        MeasureValues& values = measured.figures.measured.emplace_back(MeasureValues{measure});
        for (const DigestedRow* row : rows) {
            progress.check();
            addValue(*row, period, values);
        }
    }
}

bool canAnswerFromDigests(const View& view, const Options& options)
{
    const Output::Format format = options.output.format;
    const bool needsSlices = format == Output::Format::Timeline || format == Output::Format::Profile;
    if (!view.readsDigests || needsSlices || options.timeRange || !options.whatIfs.empty() ||
        options.comparesWithItself() || options.step.kind == StepChoice::Kind::Stepless ||
        options.accountTypes != Options().accountTypes)
        return false;
    return options.groupBy == Grouping::None &&
           std::ranges::all_of(wantedMeasures(view, options), &Measure::isKeptInDigests);
}

} // namespace opscope
