#include "query/rows/row_tests.h"

#include "base/units.h"
#include "query/name_order.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

/// Returns the least sum that passes `minimum`. For a time, the minimum is in picoseconds and the sum in ticks.
Wide leastSum(Wide minimum, Figure figure, Scale scale)
{
    // No sum comes near this, and it leaves room for the factors below.
    constexpr Wide kLargest = Wide{1} << 90;
    minimum = std::clamp(minimum, -kLargest, kLargest);
    if (!isTime(figure))
        return minimum * scale.divisor(figure);
    const Wide picos = minimum * scale.steps;
    const Wide picosPerTick = units::picosPerTick(scale.ticksPerMicro);
    return picos > 0 ? (picos + picosPerTick - 1) / picosPerTick : picos / picosPerTick;
}

} // namespace

NameTest::NameTest(const Report& report, const Regexes& patterns) : m_report(report), m_regexes(patterns) {}

bool NameTest::operator()(NodeId node)
{
    if (m_regexes.passesAll() || m_regexes.empty())
        return m_regexes.passesAll();
    const auto matchesName = [&] {
        return m_regexes.matches(m_report.tree->name(m_report.profile(), node, m_scratch));
    };
    const ViewTree::Node& tested = m_report.tree->nodes[node];
    return m_verdicts.get(tested.isPart ? StringId() : tested.label, matchesName) || matchesAlias(node);
}

bool NameTest::matchesAlias(NodeId node) const
{
    return std::ranges::any_of(m_report.view->aliases, [&](std::string_view key) {
        const std::string_view alias = m_report.textOf(node, measureWithKey(key));
        return !alias.empty() && m_regexes.matches(alias);
    });
}

Thresholds::Thresholds(const Report& report) : m_report(report), m_rules(rulesFor(report.figures))
{
    if (report.baseline)
        m_baselineRules = rulesFor(*report.baseline);
}

std::vector<Thresholds::Rule> Thresholds::rulesFor(const NodeFigures& side) const
{
    const Options& options = m_report.options;
    std::vector<Rule> rules;
    for (const Measure& measure : figureMeasures()) {
        const Figure figure = *measure.figure;

        const bool isSet = options.minimumOf(figure) != 0 || m_report.rules.hidesNegativeFigures;
        if (!isSet || figure == Figure::Runs)
            continue;
        if (figure != Figure::Ops) {
            const bool onSelf = m_report.rules.minimumTestsSelf[static_cast<std::size_t>(figure)];
            rules.push_back(
                {onSelf ? &side.self : &side.total, figure, leastSum(options.minimumOf(figure), figure, side.scale)});
        } else if (m_report.rules.occurrence) {
            rules.push_back(occurrenceRule(side));
        }
    }
    return rules;
}

Thresholds::Rule Thresholds::occurrenceRule(const NodeFigures& side) const
{
    const Figure figure = *m_report.rules.occurrence;
    const bool onSelf = m_report.view->isList() || m_report.options.thresholdOn != Basis::Total;
    return {onSelf ? &side.self : &side.total, figure,
            leastSum(m_report.options.minimumOf(Figure::Ops), figure, side.scale)};
}

bool Thresholds::pass(NodeId node) const
{
    const auto holds = [&](const Rule& rule) { return rule.figures->at(node, rule.figure) >= rule.least; };
    return std::all_of(m_rules.begin(), m_rules.end(), holds) ||
           (m_report.baseline && std::all_of(m_baselineRules.begin(), m_baselineRules.end(), holds));
}

NodeSorter::NodeSorter(const Report& report, const Progress& progress)
    : m_report(report), m_progress(progress), m_key(report.options.orderBy), m_measure(measureWithKey(m_key))
{
    if (report.options.ordersByChange() && !report.baseline)
        throw UsageError(fmt::format("-order_by {} needs a baseline to compare with", m_key));
    // Rows with measures of their own lack those of the registry. Asked for one of those, they are sorted by time.
    if (const Measure* own = report.view->ownMeasure(m_key))
        m_measure = own;
    else if (!report.view->ownMeasures.empty() &&
             (m_key == kWallChangeKey || (m_measure != nullptr && !m_measure->figure)))
        m_measure = &measureOf(Figure::Time);
    if (m_key == "occurrence" && !report.rules.sortsByOccurrence)
        m_measure = nullptr;
}

template <class Key>
void NodeSorter::sortBy(std::span<NodeId> nodes, bool descending, Key key) const
{
    std::vector<std::pair<decltype(key(nodes[0])), NodeId>> keyed;
    keyed.reserve(nodes.size());
    for (const NodeId node : nodes)
        keyed.emplace_back(key(node), node);
    descending = descending != m_report.options.reverse;
    std::sort(keyed.begin(), keyed.end(), [&](const auto& a, const auto& b) {
        return a.first == b.first ? a.second < b.second : (a.first < b.first) != descending;
    });
    std::transform(keyed.begin(), keyed.end(), nodes.begin(), [](const auto& entry) { return entry.second; });
}

std::string NodeSorter::textOf(NodeId node) const
{
    const Profile& profile = m_report.profile();
    const FrameId frame = m_report.tree->nodes[node].frame;
    if (m_key == "device")
        return fmt::to_string(fmt::join(m_report.devicesOf(node), "|"));
    if (m_key == "op_types")
        return fmt::to_string(fmt::join(m_report.typesOf(node), "|"));
    if (frame && m_key == "function")
        return std::string(profile.strings[profile.frames[frame].function]);
    if (frame && m_key == "source")
        return std::string(profile.strings[profile.frames[frame].source]);
    std::string scratch;
    return std::string(m_report.tree->name(profile, node, scratch));
}

/// Sorts the nodes by comparing their labels in place, since copies of a million would take more memory
/// than their rows.
void NodeSorter::sortByLabel(std::span<NodeId> nodes) const
{
    const ViewTree& tree = *m_report.tree;
    std::stable_sort(nodes.begin(), nodes.end(), [&](NodeId a, NodeId b) {
        const int order = tree.labels[tree.nodes[a].label].compare(tree.labels[tree.nodes[b].label]);
        return order == 0 ? a < b : (order < 0) != m_report.options.reverse;
    });
}

void NodeSorter::sortByMeasure(std::span<NodeId> nodes, bool onSelf) const
{
    if (const std::optional<Figure> figure = m_measure->figure) {
        const auto& figures = onSelf ? m_report.figures.self : m_report.figures.total;
        sortBy(nodes, true, [&](NodeId node) { return figures.at(node, *figure); });
        return;
    }
    if (m_measure->unit == Unit::Text) {
        sortBy(nodes, false, [&](NodeId node) { return m_report.textOf(node, m_measure); });
        return;
    }
    // What was not recorded comes last, whichever way the rest is sorted.
    const MeasureValues& values = *m_report.figures.valuesOf(m_measure);
    const Column<NodeId, double>& numbers = onSelf && !values.self.empty() ? values.self : values.whole;
    const double last = m_report.options.reverse ? HUGE_VAL : -HUGE_VAL;
    sortBy(nodes, true, [&](NodeId node) { return std::isnan(numbers[node]) ? last : numbers[node]; });
}

void NodeSorter::sort(std::span<NodeId> nodes)
{
    if (nodes.size() < 2 || m_key.empty())
        return;
    const Basis basis = m_report.options.orderOn;
    const bool onSelf =
        m_report.view->isList() || basis == Basis::Self || (basis == Basis::Default && m_key == "occurrence");
    const auto isNamedByPath = [&](NodeId node) { return !m_report.tree->nodes[node].label; };
    if (m_key == "delta" && !m_report.view->mainMeasure.empty()) {
        const Measure* main = measureWithKey(m_report.view->mainMeasure);
        sortBy(nodes, true, [&](NodeId node) {
            return std::fmax(
                std::abs(m_report.figures.valuesOf(main)->whole[node] - m_report.baseline->valuesOf(main)->whole[node]),
                0);
        });
    } else if (m_measure != nullptr) {
        sortByMeasure(nodes, onSelf);
    } else if (m_key == "baseline") {
        sortBy(nodes, true, [&](NodeId node) {
            return (onSelf ? m_report.baseline->self : m_report.baseline->total).at(node, Figure::Time);
        });
    } else if (m_key == "delta") {
        sortBy(nodes, true, [&](NodeId node) { return std::abs(m_report.changeOf(node).micros); });
    } else if (m_key == kWallChangeKey) {
        sortBy(nodes, true, [&](NodeId node) { return std::fmax(std::abs(m_report.wallChangeOf(node)), 0); });
    } else if (m_key == "percent") {
        sortBy(nodes, true, [&](NodeId node) {
            const Change change = m_report.changeOf(node);
            return std::abs(change.percent.value_or(change.micros == 0 ? 0 : HUGE_VAL));
        });
    } else if (m_key == "name" && !m_report.view->ownMeasures.empty()) {
        // The natural order of these rows is already by name, with rank2 before rank10.
        sortBy(nodes, false, [](NodeId node) { return node.index; });
    } else if (m_key == "name" && std::ranges::all_of(nodes, isNamedByPath)) {
        // Full names are not spelled out, since they can be far longer than the file that they come from.
        const NameOrder& order = nameOrderOf(*m_report.index, m_progress);
        sortBy(nodes, false, [&](NodeId node) { return order.rank[m_report.tree->nodes[node].path]; });
    } else if (m_key == "name" && std::ranges::none_of(nodes, isNamedByPath)) {
        sortByLabel(nodes);
    } else {
        sortBy(nodes, false, [&](NodeId node) { return textOf(node); });
    }
}

} // namespace opscope
