#pragma once

#include "base/memo.h"
#include "query/rows/report.h"

/// This file has the tests and the order that options impose on nodes.
namespace opscope {

/// Tests a list of regexes against the names of nodes and their view's aliases. Each distinct label is tested once.
class NameTest {
public:
    NameTest(const Report& report, const Regexes& patterns);

    bool empty() const { return m_regexes.empty(); }
    bool operator()(NodeId node);

private:
    bool matchesAlias(NodeId node) const;

    const Report& m_report;
    RegexList m_regexes;
    Memo<StringId, bool> m_verdicts;
    std::string m_scratch;
};

/// Tests nodes against the `min_*` options. In a comparison, a node passes if it does so on either side.
class Thresholds {
public:
    explicit Thresholds(const Report& report);

    bool pass(NodeId node) const;

private:
    struct Rule {
        const FigureTable<NodeId>* figures;
        Figure figure;
        Wide least;
    };

    std::vector<Rule> rulesFor(const NodeFigures& side) const;
    Rule occurrenceRule(const NodeFigures& side) const;

    const Report& m_report;
    std::vector<Rule> m_rules;
    std::vector<Rule> m_baselineRules;
};

/// Sorts siblings, given in natural order, as the options say. Ties keep their order.
class NodeSorter {
public:
    NodeSorter(const Report& report, const Progress& progress);

    void sort(std::span<NodeId> nodes);

private:
    template <class Key>
    void sortBy(std::span<NodeId> nodes, bool descending, Key key) const;
    std::string textOf(NodeId node) const;
    void sortByLabel(std::span<NodeId> nodes) const;
    void sortByMeasure(std::span<NodeId> nodes, bool onSelf) const;

    const Report& m_report;
    const Progress& m_progress;
    const std::string& m_key;
    /// The measure to sort by is null if the key names none.
    const Measure* m_measure;
};

} // namespace opscope
