#include "compare/gate.h"

#include "base/errors.h"
#include "compare/comparison.h"

#include <fmt/format.h>

#include <cmath>

namespace opscope {
namespace {

/// Describes the growth if it is more than `percent`, and otherwise returns an empty text. It serves wall time and peak
/// memory, neither of which is tested against noise.
std::string describeGrowth(std::string_view what, Unit unit, double before, double now, double percent)
{
    if (std::isnan(before) || std::isnan(now))
        throw FileError(fmt::format("--fail_above cannot judge {}, since the {} has none", what,
                                    std::isnan(now) ? "recording" : "baseline"));
    if (now <= before * (1 + percent / 100))
        return {};
    return fmt::format("{} went from {} to {}, more than {}% higher", what, formatted(unit, before),
                       formatted(unit, now), percent);
}

} // namespace

std::string findRegression(Question question, Gate gate, double percent, const Progress& progress)
{
    if (!question.rankMismatch().empty())
        throw FileError("--fail_above cannot judge two recordings that differ in their ranks");
    question.view = &kOpView;
    question.options.accountDisplayedOnly = false;
    question.options.groupBy = Grouping::None;
    question.options.select = Options().select;
    question.options.orderBy.clear();
    question.options.whatIfs.clear();
    question.options.at = {};

    if (gate == Gate::Time) {
        const Report whole = selectRows(compare(question, progress), question.options, progress);
        const Change change = whole.change(Report::root());
        return isRegression(whole, percent)
                   ? fmt::format("total time changed by {} ({}), more than {}%", units::signedTime(change.micros),
                                 describePercent(change), percent)
                   : "";
    }
    const Measure* measure = measureWithKey(gate == Gate::WallTime ? kWallKey : kLiveKey);
    question.options.select.emplace(measure->key);
    const Report whole = selectRows(compare(question, progress), question.options, progress);
    return describeGrowth(measure->isWallTime ? "wall time" : "peak memory", measure->unit,
                          whole.baseline->valuesOf(measure)->whole[ViewTree::root()],
                          whole.figures.valuesOf(measure)->whole[ViewTree::root()], percent);
}

} // namespace opscope
