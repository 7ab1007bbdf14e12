#include "query/rows/roofline.h"

#include "base/unicode.h"
#include "costs/roofs.h"
#include "query/figures/cost_figures.h"
#include "query/figures/op_figures.h"
#include "query/tables/window_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace opscope {
namespace {

double valueOf(const Report& report, RowId row, std::string_view key)
{
    return report.figures.valuesOf(measureWithKey(key))->whole[report.rows[row].node];
}

Roofline::Dot dotOf(const Report& report, RowId row)
{
    Roofline::Dot dot{row, valueOf(report, row, "flops_per_byte"), valueOf(report, row, "teraflops_per_s")};
    dot.micros = report.value(report.self(row), Figure::Flops) / (dot.teraflops * kFlopsPerMicroInTeraflop);
    const auto line = [](const std::string& text) { return unicode::printable(unicode::shortened(text, 120)); };
    dot.description = fmt::format("{}\n{}\n{} at {} TFLOP/s, {} flops a byte",
                                  line(report.name(report.rows[row].parent)), line(report.name(row)),
                                  units::time(dot.micros), units::rate(dot.teraflops), units::rate(dot.flopsPerByte));
    if (const double share = valueOf(report, row, "roofline_share"); !std::isnan(share)) {
        dot.description += fmt::format("\n{} of the roofline, bound by {}", units::percent(share),
                                       report.textOf(report.rows[row].node, measureWithKey("bound")));
    }
    // An op may leave its kernels to an op inside it, and then has no class of its own.
    const bool runsOnAccelerator = report.value(report.self(row), Figure::AcceleratorTime) > 0 ||
                                   !std::isnan(valueOf(report, row, "roofline_share"));
    dot.hue = hueOf(report, row).value_or(runsOnAccelerator ? Hue::GpuCompute : Hue::HostCompute);
    return dot;
}

std::vector<Roofline::Roof> roofsInUse(const Report& report)
{
    const Profile& profile = report.profile();
    const CostIndex& costs = costsOf(*report.index);
    const Roofs roofs(profile, costs, report.options.peaks);
    std::set<std::pair<DeviceId, std::optional<NumberType>>> used;
    for (const CostedSlice& costed : costs.slices) {
        if (costs.costOf(costed).flops > 0 && costed.ticks > 0 &&
            report.accounting->counts(profile.slices.op[costed.slice]))
            used.emplace(roofs.deviceOf(costed), roofs.arithmeticOf(costed));
    }

    std::vector<Roofline::Roof> found;
    for (const auto& [device, type] : used) {
        Roofline::Roof roof{.teraflops = roofs.teraflopsOf(device, type), .gbPerSecond = roofs.of(device).gbPerSecond};
        if (roof.teraflops > 0)
            roof.label = fmt::format("{} {} TFLOP/s", type ? nameOf(*type) : "peak", units::rate(roof.teraflops));
        if ((roof.teraflops > 0 || roof.gbPerSecond > 0) && std::ranges::count(found, roof) == 0)
            found.push_back(roof);
    }
    return found;
}

/// Drops the last dots, which together take hardly any time and would stretch the axes. Returns their number.
std::int64_t dropBriefDots(std::vector<Roofline::Dot>& dots)
{
    constexpr double kDroppedShare = 0.01;
    double spareMicros = 0;
    for (const Roofline::Dot& dot : dots)
        spareMicros += kDroppedShare * dot.micros;
    std::int64_t count = 0;
    for (; !dots.empty() && dots.back().micros < spareMicros; dots.pop_back(), ++count)
        spareMicros -= dots.back().micros;
    return count;
}

} // namespace

Roofline rooflineOf(const Report& report)
{
    Roofline chart{.roofs = roofsInUse(report)};
    for (const RowId row : report.rows.ids()) {
        if (report.rows[row].depth == 2 && valueOf(report, row, "flops_per_byte") > 0 &&
            valueOf(report, row, "teraflops_per_s") > 0)
            chart.dots.push_back(dotOf(report, row));
    }
    std::ranges::stable_sort(chart.dots, std::greater(), &Roofline::Dot::micros);

    const std::int64_t briefCount = dropBriefDots(chart.dots);

    if (!recordsFigure(*report.index, Figure::Flops))
        chart.caption = describeMissingFlops(report);
    else if (chart.dots.empty())
        chart.caption = "No op that passes the filter has flops, bytes and a time.";
    else if (chart.roofs.empty())
        chart.caption =
            "A dot is an op and its shapes, sized by time. The device's peaks are unknown, so no roof is drawn.";
    else
        chart.caption = "A dot is an op and its shapes, sized by time. Ops without flops are not drawn.";
    if (briefCount > 0)
        chart.caption +=
            fmt::format(" Left out: {} with under 1% of the time together.", units::counted(briefCount, "dot"));
    return chart;
}

} // namespace opscope
