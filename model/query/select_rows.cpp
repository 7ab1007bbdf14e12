#include "query/row_rules.h"

#include <algorithm>

namespace opscope {
namespace {

/// A node to be shown, and the place in the same list of the one it is shown under.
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
          m_sorter(report)
    {
    }

    void selectFromTree()
    {
        const Column<NodeId, std::uint8_t> kept = keptNodes();
        for (NodeId node(m_trim(ViewTree::root()) ? m_tree.nodes.size() : 1); node.index < m_tree.nodes.size();) {
            m_progress.check();
            if (kept[node] != 0 && m_start(node)) {
                walkFrom(node, kept);
                node = NodeId(m_tree.nodes[node].end);
            } else {
                ++node.index;
            }
        }
        if (m_options.accountDisplayedOnly && m_report.view != View::Code)
            forEachSide([&](NodeFigures& side) { sumShownOnly(side); });
        emitRows();
    }

    void selectTypes()
    {
        std::vector<NodeId> types;
        for (NodeId node(1); node.index < m_tree.nodes.size(); node = NodeId(m_tree.nodes[node].end)) {
            if (m_report.accounted[node] != 0)
                types.push_back(node);
        }
        m_sorter.sort(types);
        forEachSide([&](NodeFigures& side) { accumulate(side, types); });

        std::vector<NodeId> shownTypes;
        auto type = m_start.empty() ? types.begin() : std::find_if(types.begin(), types.end(), std::ref(m_start));
        for (std::int64_t seen = 0; type != types.end() && seen <= m_options.maxDepth && !m_trim(*type);
             ++type, ++seen) {
            if (isShown(*type))
                shownTypes.push_back(*type);
        }
        if (m_options.accountDisplayedOnly)
            forEachSide([&](NodeFigures& side) { accumulate(side, shownTypes); });
        for (const NodeId shown : shownTypes) {
            const auto place = static_cast<std::uint32_t>(m_shown.size());
            m_shown.push_back({shown, 0});
            for (NodeId group(shown.index + 1); group.index < m_tree.nodes[shown].end; ++group.index)
                m_shown.push_back({group, place});
        }
        emitRows();
    }

private:
    template <class Use>
    void forEachSide(Use use)
    {
        use(m_report.figures);
        if (m_report.baseline)
            use(*m_report.baseline);
    }

    static void accumulate(NodeFigures& side, const std::vector<NodeId>& types)
    {
        Figures sum;
        for (auto type = types.rbegin(); type != types.rend(); ++type)
            side.total[*type] = sum += side.self[*type];
        side.total[ViewTree::root()] = sum;
    }

    bool isShown(NodeId node) { return m_thresholds.pass(node) && m_show(node) && !m_hide(node); }

    /// Scope and code keep the ancestors of an accounted node. The graph view splices them out.
    Column<NodeId, std::uint8_t> keptNodes() const
    {
        Column<NodeId, std::uint8_t> kept = m_report.accounted;
        for (NodeId node(kept.size() - 1); m_report.view != View::Graph && node != ViewTree::root(); --node.index)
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
            if (!tooDeep && !(trimmed && m_report.view == View::Code) && isShown(node)) {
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
            side.total[shown.node] = side.self[shown.node];
        for (std::size_t i = m_shown.size() - 1; i > 0; --i)
            side.total[m_shown[m_shown[i].parent].node] += side.total[m_shown[i].node];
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
            if (m_report.view != View::Op || row != Report::root())
                m_sorter.sort(siblings);
            for (auto child = siblings.rbegin(); child != siblings.rend(); ++child)
                pending.push_back({*child, row, 0, rows[row].depth + 1});
        }
        for (RowId row(rows.size() - 1); row; --row.index) {
            rows[row].end = std::max(rows[row].end, row.index + 1);
            if (const RowId parent = rows[row].parent)
                rows[parent].end = std::max(rows[parent].end, rows[row].end);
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
    if (report.view == View::Op)
        selector.selectTypes();
    else
        selector.selectFromTree();
    return report;
}

} // namespace opscope
