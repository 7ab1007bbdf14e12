#include "query/figures/repeat_figures.h"

#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace opscope {
namespace {

/// Holds the repeats of one node that count in a report.
struct RepeatTimes {
    std::vector<StringId> names;
    std::vector<double> micros;

    void add(StringId name, double ownMicros)
    {
        names.push_back(name);
        micros.push_back(ownMicros);
    }

    double mean() const
    {
        return std::accumulate(micros.begin(), micros.end(), 0.0) / static_cast<double>(micros.size());
    }

    double spread() const
    {
        const double middle = mean();
        double squares = 0;
        for (const double each : micros)
            squares += (each - middle) * (each - middle);
        return std::sqrt(squares / static_cast<double>(micros.size()));
    }

    /// Returns the position of the repeat that is furthest from the median, if that is far for the median itself and
    /// for how far the others are. Of two repeats, neither is the odd one.
    std::optional<std::size_t> oddOne() const
    {
        constexpr double kLeastShareOfMedian = 0.1;
        constexpr double kLeastUsualDistances = 4;
        const double median = medianOf(micros);
        const auto distanceOf = [&](double each) { return std::abs(each - median); };
        const auto furthest = std::ranges::max_element(micros, {}, distanceOf);
        const bool standsOut = distanceOf(*furthest) > kLeastShareOfMedian * median &&
                               distanceOf(*furthest) > kLeastUsualDistances * medianDistanceFrom(median, micros);
        return standsOut ? std::optional(static_cast<std::size_t>(furthest - micros.begin())) : std::nullopt;
    }
};

/// Returns the times of the repeats that the filter counts. If any of them ran in the period, the others are left out.
RepeatTimes timesOf(const MeasuredTree& measured, std::span<const ViewTree::Repeat> repeats)
{
    RepeatTimes counted;
    RepeatTimes run;
    for (const ViewTree::Repeat& repeat : repeats) {
        Figures sum;
        bool isCounted = false;
        for (const OpId op : repeat.ops) {
            if (measured.accounting->counts(op)) {
                isCounted = true;
                sum[Figure::Time] += measured.timeOf(op);
                sum[Figure::Runs] += measured.opFigures->at(op, Figure::Runs);
            }
        }
        if (!isCounted)
            continue;
        const double micros = measured.figures.scale(sum, Figure::Time);
        counted.add(repeat.name, micros);
        if (sum.ran())
            run.add(repeat.name, micros);
    }
    return run.names.empty() ? counted : run;
}

/// Returns `no. 3` for the repeat `Block_3` of the row `Block_*`, or the whole name if it differs in more than one
/// number.
std::string briefNameOf(std::string_view repeat, std::string_view merged)
{
    const std::string_view before = text::before(merged, "*");
    const std::string_view after = text::after(merged, "*");
    if (repeat.size() <= before.size() + after.size() || !repeat.starts_with(before) || !repeat.ends_with(after))
        return std::string(repeat);
    return fmt::format("no. {}", repeat.substr(before.size(), repeat.size() - before.size() - after.size()));
}

} // namespace

NodeRepeats::NodeRepeats(const MeasuredTree& measured) : m_tree(*measured.tree)
{
    for (auto first = m_tree.repeats.begin(); first != m_tree.repeats.end();) {
        const NodeId node = first->merged;
        const auto last =
            std::find_if(first, m_tree.repeats.end(), [&](const auto& each) { return each.merged != node; });
        const RepeatTimes times = timesOf(measured, {std::exchange(first, last), last});
        if (times.micros.size() < 2)
            continue;
        OfNode& own = m_ofNodes.emplace_back(
            OfNode{node, static_cast<double>(times.micros.size()), times.mean(), times.spread()});
        if (const std::optional<std::size_t> odd = times.oddOne()) {
            own.oddName = times.names[*odd];
            own.oddMicros = times.micros[*odd];
        }
    }
}

double NodeRepeats::OfNode::number(std::string_view key) const
{
    if (key == kRepeatsKey)
        return count;
    if (key == kRepeatMeanKey)
        return meanMicros;
    return key == kRepeatSpreadKey ? spreadMicros : oddMicros;
}

MeasureValues NodeRepeats::valuesOf(const Measure& measure) const
{
    MeasureValues values{&measure};
    if (measure.unit == Unit::Text) {
        values.texts.resize(m_tree.nodes.size());
        for (const OfNode& own : m_ofNodes)
            values.texts[own.node] = m_tree.labels[own.oddName];
    } else {
        values.whole.resize(m_tree.nodes.size(), NAN);
        for (const OfNode& own : m_ofNodes)
            values.whole[own.node] = own.number(measure.key);
    }
    return values;
}

std::string describeRepeats(const MeasuredTree& measured, NodeId node)
{
    const auto valueOf = [&](std::string_view key) {
        const MeasureValues* values = measured.figures.valuesOf(measureWithKey(key));
        return values != nullptr ? values->whole[node] : NAN;
    };
    if (std::isnan(valueOf(kRepeatsKey)))
        return {};
    const double mean = valueOf(kRepeatMeanKey);
    if (!(mean > 0))
        return units::counted(std::llround(valueOf(kRepeatsKey)), "repeat");
    std::string words = fmt::format("{} \u00d7 {} \u00b1 {}", valueOf(kRepeatsKey), units::time(mean),
                                    units::time(valueOf(kRepeatSpreadKey)));
    if (const double odd = valueOf(kOddRepeatTimeKey); !std::isnan(odd))
        words += fmt::format("; {} in {}", units::time(odd),
                             briefNameOf(measured.textOf(node, measureWithKey(kOddRepeatKey)),
                                         measured.tree->labels[measured.tree->nodes[node].label]));
    return words;
}

} // namespace opscope
