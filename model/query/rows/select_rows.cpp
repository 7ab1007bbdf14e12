#include "query/rows/row_tests.h"

#include <algorithm>

namespace opscope {
namespace {

/// Holds a node to be shown, and the position in the same list of the node that it is shown under.
struct Shown {
    NodeId node;
    std::uint32_t parent = 0;
};

class RowSelector {
public:
    RowSelector(Report& report, const Progress& progress)
        : m_report(report), m_tree(*report.tree), m_options(report.options), m_progress(progress),
          m_start(report, m_options.startNames), m_trim(report, m_options.trimNames),
          m_show(report, m_options.showNames), m_hide(report, m_options.hideNames), m_thresholds(report),
          m_sorter(report, progress)
    {
    }

    void selectFromTree()
    {
        const Column<NodeId, std::uint8_t> kept = keptNodes();
        const bool trimsAll = m_trim(ViewTree::root());
        for (NodeId node(1); !trimsAll && node.index < m_tree.nodes.size();) {
            m_progress.check();
            if (kept[node] != 0 && m_start(node)) {
                walkFrom(node, kept);
                node = NodeId(m_tree.nodes[node].end);
            } else {
                ++node.index;
            }
        }
        if (m_options.accountDisplayedOnly && m_report.rules.canTotalShownOnly)
            forEachSide([&](NodeFigures& side) { sumShownOnly(side); });
        emitRows();
    }

    void selectFromList()
    {
        std::vector<NodeId> listed;
        for (NodeId node(1); node.index < m_tree.nodes.size(); node = NodeId(m_tree.nodes[node].end)) {
            if (m_report.accounted[node] != 0)
                listed.push_back(node);
        }
        m_sorter.sort(listed);
        forEachSide([&](NodeFigures& side) { sumList(side, listed); });

        const std::vector<NodeId> shown = shownOf(listed);
        if (m_options.accountDisplayedOnly)
            forEachSide([&](NodeFigures& side) { sumList(side, shown); });
        for (const NodeId node : shown) {
            const auto place = static_cast<std::uint32_t>(m_shown.size());
            m_shown.push_back({node, 0});
            for (NodeId group(node.index + 1); group.index < m_tree.nodes[node].end; ++group.index) {
                if (m_report.accounted[group] != 0)
                    m_shown.push_back({group, place});
            }
        }
        emitRows();
    }

private:
    /// Returns the rows of a list that pass the filters. A list is filtered as a chain in which each row is the parent
    /// of the next. So it begins at the first row that matches the start regexes, ends before the first that matches
    /// the trim regexes, and the maximum depth limits its length.
    std::vector<NodeId> shownOf(const std::vector<NodeId>& sorted)
    {
        auto next = m_start.empty() ? sorted.begin() : std::find_if(sorted.begin(), sorted.end(), std::ref(m_start));
        std::vector<NodeId> shown;
        for (std::int64_t depth = 0; next != sorted.end() && depth <= m_options.maxDepth; ++next, ++depth) {
            if (m_trim(*next))
                break;
            if (isShown(*next))
                shown.push_back(*next);
        }
        return shown;
    }
    template <class Use>
    void forEachSide(Use use)
    {
        use(m_report.figures);
        if (m_report.baseline)
            use(*m_report.baseline);
    }

    /// Gives the root the sum of `rows`. It also fills in any cumulative totals.
    void sumList(NodeFigures& side, const std::vector<NodeId>& rows) const
    {
        Figures sum;
        for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
            sum += side.self[*row];
            if (m_report.rules.hasCumulativeTotals)
                side.total.set(*row, sum);
        }
        side.total.set(ViewTree::root(), sum);
    }

    bool isShown(NodeId node) { return m_thresholds.pass(node) && m_show(node) && !m_hide(node); }

    /// Returns the nodes that may be rows, before any filter by name or size.
    Column<NodeId, std::uint8_t> keptNodes() const
    {
        Column<NodeId, std::uint8_t> kept = m_report.accounted;
        if (!m_report.rules.keepsAncestors)
            return kept;
        for (NodeId node(kept.size() - 1); node != ViewTree::root(); --node.index)
            kept[m_tree.nodes[node].parent] |= kept[node];
        return kept;
    }

    void walkFrom(NodeId top, const Column<NodeId, std::uint8_t>& kept)
    {
        struct Level {
            std::uint32_t end;
            std::uint32_t shownAncestor;
        };
        std::vector<Level> open;
        for (NodeId node = top; node.index < m_tree.nodes[top].end;) {
            m_progress.check();
            const std::uint32_t end = m_tree.nodes[node].end;
            while (!open.empty() && open.back().end <= node.index)
                open.pop_back();
            if (kept[node] == 0) {
                ++node.index;
                continue;
            }
            // The root has depth 1. Hidden rows count as levels.
            const bool tooDeep = static_cast<std::int64_t>(open.size()) + 2 > m_options.maxDepth;
            const bool trimmed = !tooDeep && m_trim(node);
            std::uint32_t ancestor = open.empty() ? 0 : open.back().shownAncestor;
            if (!tooDeep && (!trimmed || m_report.rules.showsTrimmedRow) && isShown(node)) {
                m_shown.push_back({node, ancestor});
                ancestor = static_cast<std::uint32_t>(m_shown.size() - 1);
            }
            open.push_back({end, ancestor});
            node = NodeId(tooDeep || trimmed ? end : node.index + 1);
        }
    }

    void sumShownOnly(NodeFigures& side) const
    {
        for (const Shown& shown : m_shown)
            side.total.set(shown.node, side.self[shown.node]);
        for (std::size_t i = m_shown.size() - 1; i > 0; --i)
            side.total.add(m_shown[m_shown[i].parent].node, side.total[m_shown[i].node]);
    }

    void emitRows()
    {
        Groups<NodeId, NodeId> children(m_tree.nodes.size(), [&](auto add) {
            for (const Shown& shown : std::span(m_shown).subspan(1))
                add(m_shown[shown.parent].node, shown.node);
        });
        Column<RowId, Row>& rows = m_report.rows;
        rows.reserve(m_shown.size());
        std::vector<Row> pending{{.node = ViewTree::root()}};
        while (!pending.empty()) {
            m_progress.check();
            const RowId row = rows.add(pending.back());
            pending.pop_back();
            const std::span siblings = children[rows[row].node];
            const bool isSortedList = m_report.view->isList() && row == Report::root();
            if (!isSortedList)
                m_sorter.sort(siblings);
            for (auto child = siblings.rbegin(); child != siblings.rend(); ++child)
                pending.push_back({.node = *child, .parent = row, .depth = rows[row].depth + 1});
        }
        findSubtreeEnds(rows);
    }

    /// Sets each row's `end`. A row comes after its parent, so going backwards finds each end before the
    /// parent needs it.
    static void findSubtreeEnds(Column<RowId, Row>& rows)
    {
        for (std::size_t position = rows.size(); position > 0; --position) {
            Row& row = rows[RowId(position - 1)];
            row.end = std::max(row.end, static_cast<std::uint32_t>(position));
            if (row.parent)
                rows[row.parent].end = std::max(rows[row.parent].end, row.end);
        }
    }

    Report& m_report;
    const ViewTree& m_tree;
    const Options& m_options;
    const Progress& m_progress;
    NameTest m_start;
    NameTest m_trim;
    NameTest m_show;
    NameTest m_hide;
    Thresholds m_thresholds;
    NodeSorter m_sorter;
    std::vector<Shown> m_shown{{ViewTree::root(), 0}};
};

} // namespace

Report selectRows(MeasuredTree measured, const Options& options, const Progress& progress)
{
    Report report{std::move(measured), options};
    RowSelector selector(report, progress);
    if (report.view->isList())
        selector.selectFromList();
    else
        selector.selectFromTree();
    return report;
}

} // namespace opscope
