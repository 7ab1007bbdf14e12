#include "query/row_rules.h"

#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

bool testsSelf(const Options& options, View view, Figure figure)
{
    if (options.thresholdOn != Basis::Default)
        return options.thresholdOn == Basis::Self;
    if (!options.compatTf2)
        return view == View::Scope || view == View::Op;
    const bool isPerNode = view == View::Scope || view == View::Graph;
    return isPerNode && (figure == Figure::Parameters || figure == Figure::Flops);
}

} // namespace

NameTest::NameTest(const Report& report, const Regexes& patterns) : m_report(report), m_regexes(patterns) {}

bool NameTest::operator()(NodeId node)
{
    if (m_regexes.passesAll() || m_regexes.empty())
        return m_regexes.passesAll();
    return m_verdicts.get(m_report.tree->nodes[node].label,
                          [&] { return m_regexes.matches(m_report.tree->name(m_report.profile(), node, m_scratch)); });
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
    for (const FigureInfo& info : kFigures) {
        const Wide minimum = std::clamp<Wide>(options.minimumOf(info.figure), -(Wide{1} << 90), Wide{1} << 90);
        const bool isOccurrence = info.figure == Figure::Ops;
        // tfprof hides a negative figure even at the default of 0. That would hide every op that frees memory.
        if ((minimum == 0 && !options.compatTf2) || info.figure == Figure::Runs ||
            (isOccurrence && m_report.view == View::Code))
            continue;
        const Figure figure = isOccurrence && m_report.view != View::Op ? Figure::Runs : info.figure;
        const bool onSelf = isOccurrence ? m_report.view == View::Op || options.thresholdOn != Basis::Total
                                         : testsSelf(options, m_report.view, figure);
        const Wide perUnit = info.unit == Unit::Micros ? units::picosPerTick(side.scale.ticksPerMicro) : 1;
        const Wide scaled = minimum * (info.unit == Unit::Micros ? side.scale.steps : side.scale.divisor(figure));
        rules.push_back({onSelf ? &side.self : &side.total, figure,
                         scaled > 0 ? (scaled + perUnit - 1) / perUnit : scaled / perUnit});
    }
    return rules;
}

bool Thresholds::pass(NodeId node) const
{
    const auto holds = [&](const Rule& rule) { return (*rule.figures)[node][rule.figure] >= rule.least; };
    return std::all_of(m_rules.begin(), m_rules.end(), holds) ||
           (m_report.baseline && std::all_of(m_baselineRules.begin(), m_baselineRules.end(), holds));
}

NodeSorter::NodeSorter(const Report& report)
    : m_report(report), m_key(report.options.orderBy), m_figure(figureWithKey(m_key))
{
    if (report.options.ordersByChange() && !report.baseline)
        throw UsageError(fmt::format("-order_by {} needs a baseline to compare with", m_key));
    // tfprof knows no order by occurrence in these two views, and falls back to names.
    const bool isPerNode = report.view == View::Scope || report.view == View::Graph;
    if (m_key == "occurrence" && isPerNode && report.options.orderOn == Basis::Default)
        m_figure = nullptr;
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
    if (m_key == "device" || m_key == "op_types")
        return fmt::to_string(fmt::join(m_key == "device" ? m_report.devicesOf(node) : m_report.typesOf(node), "|"));
    if (frame && (m_key == "function" || m_key == "source"))
        return std::string(
            profile.strings[m_key == "source" ? profile.frames[frame].source : profile.frames[frame].function]);
    std::string scratch;
    return std::string(m_report.tree->name(profile, node, scratch));
}

void NodeSorter::sort(std::span<NodeId> nodes)
{
    if (nodes.size() < 2 || m_key.empty())
        return;
    const Basis basis = m_report.options.orderOn;
    const bool onSelf =
        m_report.view == View::Op || basis == Basis::Self || (basis == Basis::Default && m_key == "occurrence");
    const auto isNamedByPath = [&](NodeId node) { return !m_report.tree->nodes[node].label; };
    if (m_figure != nullptr) {
        const auto& figures = onSelf ? m_report.figures.self : m_report.figures.total;
        sortBy(nodes, true, [&](NodeId node) { return figures[node][m_figure->figure]; });
    } else if (m_key == "baseline") {
        sortBy(nodes, true, [&](NodeId node) {
            return (onSelf ? m_report.baseline->self : m_report.baseline->total)[node][Figure::Time];
        });
    } else if (m_key == "delta") {
        sortBy(nodes, true, [&](NodeId node) { return std::abs(m_report.changeOf(node).micros); });
    } else if (m_key == "percent") {
        sortBy(nodes, true, [&](NodeId node) {
            const Change change = m_report.changeOf(node);
            return std::abs(change.percent.value_or(change.micros == 0 ? 0 : HUGE_VAL));
        });
    } else if (m_key == "name" && std::ranges::all_of(nodes, isNamedByPath)) {
        // Full names can be far longer than the file that they come from.
        const NameOrder& order = m_report.index->nameOrder();
        sortBy(nodes, false, [&](NodeId node) { return order.rank[m_report.tree->nodes[node].path]; });
    } else {
        sortBy(nodes, false, [&](NodeId node) { return textOf(node); });
    }
}

} // namespace opscope
