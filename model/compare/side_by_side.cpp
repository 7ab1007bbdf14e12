#include "compare/side_by_side.h"

#include "base/regex_list.h"
#include "compare/comparison.h"
#include "query/figures/live_memory.h"

#include <fmt/format.h>

namespace opscope {
namespace {

struct Side {
    std::optional<double> busyMicros;
    std::optional<double> exposedMicros;
    std::optional<double> peakBytes;
    Utilisation utilisation;
};

Side measureSide(const ProfileIndex& index, const Options& options)
{
    const Profile& profile = index.profile();
    const Period period(profile, options.step, options.timeRange);
    const Coverage coverage = coverageOf(profile, period);
    const RegexList counted(options.accountTypes);
    std::vector<AcceleratorUse> accelerators = measureAccelerators(profile, coverage);
    std::erase_if(accelerators, [&](const AcceleratorUse& use) { return !counted.matches(profile.strings[use.name]); });

    Side side{.utilisation = sumOf(measureUtilisation(index, accelerators, coverage, options.peaks))};
    for (const AcceleratorUse& use : accelerators) {
        const auto partOfMean = [&](Ticks ticks) {
            const double micros = period.choice().kind == StepChoice::Kind::All ? profile.micros(ticks)
                                                                                : use.microsPerStep(profile, ticks);
            return micros / static_cast<double>(accelerators.size());
        };
        side.busyMicros = side.busyMicros.value_or(0) + partOfMean(use.wall() - use.idle);
        side.exposedMicros = side.exposedMicros.value_or(0) + partOfMean(use.communication);
    }
    if (const std::optional<LiveMemory> memory = chooseMemory(index, options, period))
        side.peakBytes = static_cast<double>(memory->pool->bytesAt(memory->peak));
    return side;
}

std::optional<double> ifRecorded(double value)
{
    return std::isnan(value) ? std::nullopt : std::optional(value);
}

} // namespace

std::string ComparedFigure::describe(std::optional<double> side) const
{
    return side ? formatted(unit, *side) : "not recorded";
}

std::string ComparedFigure::describeChange() const
{
    if (!before || !now)
        return {};
    if (*now == *before)
        return "unchanged";
    const std::string change = (*now > *before ? "+" : "-") + formatted(unit, std::abs(*now - *before));
    return *before > 0 && !isBetterHigher ? fmt::format("{} ({:+.1f}%)", change, 100 * (*now / *before - 1)) : change;
}

int ComparedFigure::worsening() const
{
    if (!before || !now || *now == *before)
        return 0;
    return (*now > *before) == isBetterHigher ? -1 : 1;
}

SideBySide compareHeadlines(const Question& question, const Report& comparison)
{
    Options options = question.options;
    options.step = question.comparedSteps();
    const Side now = measureSide(*question.index, options);
    const Side before = measureSide(*question.baselineIndex(), baselineOptions(options));

    const std::optional<double> wall = ifRecorded(comparison.wall()->whole[ViewTree::root()]);
    const std::optional<double> baselineWall =
        ifRecorded(comparison.baseline->valuesOf(&wallMeasure())->whole[ViewTree::root()]);
    std::vector<ComparedFigure> figures{
        {"wall_micros", "Wall time", Unit::Micros, baselineWall, wall},
        {"accelerator_busy_micros", "Accelerator busy", Unit::Micros, before.busyMicros, now.busyMicros},
        {"exposed_communication_micros", "Exposed communication", Unit::Micros, before.exposedMicros,
         now.exposedMicros},
        {"flops_utilisation", "Utilisation", Unit::Share, before.utilisation.shareOfPeak(),
         now.utilisation.shareOfPeak(), true},
        {"peak_bytes", "Peak memory", Unit::Bytes, before.peakBytes, now.peakBytes},
    };
    std::erase_if(figures, [](const ComparedFigure& figure) { return !figure.before && !figure.now; });
    return {std::move(figures), before.utilisation};
}

} // namespace opscope
