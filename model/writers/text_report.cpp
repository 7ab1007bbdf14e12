#include "base/unicode.h"
#include "base/units.h"
#include "profile/frames.h"
#include "query/tables/table.h"
#include "writers/writers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace opscope {
namespace {

struct TextColumn {
    Figure figure;
    std::string_view label;
};

using Cells = std::vector<std::string>;

std::string joined(const std::vector<std::string_view>& set)
{
    return unicode::printable(fmt::to_string(fmt::join(set, "|")));
}

class TextReport {
public:
    TextReport(const Report& report, Sink& sink)
        : m_report(report), m_profile(report.profile()), m_sink(sink), m_compat(report.options.compatTf2),
          m_isGrouped(report.view->hasFrames || report.view->isList())
    {
        const auto addStatic = [&] {
            addColumn(Figure::Parameters, "# parameters");
            addColumn(Figure::Flops, "# float_ops");
        };
        if (!m_isGrouped)
            addStatic();
        addColumn(Figure::RequestedBytes, "requested bytes");
        addColumn(Figure::PeakBytes, "peak bytes");
        addColumn(Figure::ResidualBytes, "residual bytes");
        addColumn(Figure::OutputBytes, "output bytes");
        addColumn(Figure::Time, m_compat ? "total execution time" : "execution time");
        addColumn(Figure::AcceleratorTime, "accelerator execution time", m_compat && selects("micros"));
        addColumn(Figure::CpuTime, "cpu execution time", m_compat && selects("micros"));
        if (m_isGrouped)
            addStatic();
        addColumn(Figure::Runs, "runs");
        m_further = Table(report, Table::Reader::Person).columns;
        std::erase_if(m_further, [](const TableColumn& column) {
            return column.needs == nullptr || column.id == "own_wall" || column.id == kTensorValueKey;
        });
    }

    void write()
    {
        writeLegend();
        for (const RowId row : m_report.rows.ids()) {
            if (!m_report.view->isList())
                writeTreeRow(row);
            else if (row != Report::root())
                writeOpRow(row);
            m_sink.drain();
        }
    }

private:
    bool selects(std::string_view key) const { return m_report.options.select.contains(key); }
    void addColumn(Figure figure, std::string_view label, bool implied = false)
    {
        if (implied || selects(measureOf(figure).key))
            m_columns.push_back({figure, label});
    }
    std::string show(const Figures& figures, Figure figure) const
    {
        const double value = m_report.value(figures, figure);
        return measureOf(figure).unit == Unit::Bytes ? units::tfprofBytes(value) : formatted(figure, value);
    }

    std::string_view occurrenceLabel() const
    {
        if (!m_isGrouped)
            return "op count (run|defined)";
        return m_compat ? "op occurrence (run|defined)" : "op occurrence";
    }

    void writeLegend()
    {
        std::vector<std::string_view> labels;
        for (const TextColumn& column : m_columns)
            labels.push_back(column.label);
        if (selects("device"))
            labels.emplace_back("assigned devices");
        if (selects("op_types"))
            labels.emplace_back("op types");
        if (selects("occurrence"))
            labels.push_back(occurrenceLabel());
        if (selects("input_shapes"))
            labels.emplace_back("input shapes");
        for (const TableColumn& column : m_further)
            labels.push_back(column.id);
        if (m_report.baseline)
            labels.insert(labels.end(), {"baseline time", "change"});
        m_sink.text += fmt::format("node name | {}\n", fmt::join(labels, " | "));
    }

    /// Adds the cells that tfprof does not have, which are the further measures and the comparison.
    void addOwnCells(RowId row, Cells& cells) const
    {
        for (const TableColumn& column : m_further) {
            if (const std::string text = column.text(m_report, row); !text.empty())
                cells.push_back(unicode::printable(text));
        }
        if (!m_report.baseline)
            return;
        const Change change = m_report.change(row);
        cells.push_back(units::time(m_report.baselineMicros(row)));
        cells.push_back(fmt::format("{} {}{}", units::signedTime(change.micros), describePercent(change),
                                    change.isNoise() ? " within noise" : ""));
        if (change.fromCountMicros != 0 && change.presence == Change::Presence::Both) {
            cells.back() +=
                fmt::format(" ({} from count and {} from length)", units::signedTime(change.fromCountMicros),
                            units::signedTime(change.fromLengthMicros()));
        }
    }

    std::string pair(RowId row, Figure figure) const
    {
        const bool hasSelf = row != Report::root() && m_report.accounted[m_report.rows[row].node] != 0;
        return fmt::format("{}/{}", hasSelf ? show(m_report.self(row), figure) : "--",
                           show(m_report.total(row), figure));
    }

    std::string treeName(RowId row) const
    {
        const ViewTree::Node& node = m_report.node(row);
        if (!node.frame || !m_report.options.showsSource())
            return m_report.name(row);
        return labelOf(m_profile, node.frame, FrameLabel::Shortened).append(node.gradient ? kGradientSuffix : "");
    }

    /// Returns the unit that follows a figure's value, if any. `flopsWord` is what the view calls flops.
    static std::string_view unitOf(Figure figure, std::string_view flopsWord)
    {
        if (figure == Figure::Parameters)
            return " params";
        return figure == Figure::Flops ? flopsWord : "";
    }

    /// Returns the cell of a node's op types. tfprof makes up a type for a scope or a graph node that is not an op.
    std::string typesCell(NodeId node) const
    {
        if (m_isGrouped || !m_report.tree->membersOf(node).empty())
            return joined(m_report.typesOf(node));
        return m_report.view->hasScopes ? "_kTFScopeParent" : "_TFGraphParent";
    }

    std::string inputShapesCell(NodeId node) const
    {
        if (m_isGrouped)
            return "input_shapes N/A in code view";
        const auto members = m_report.tree->membersOf(node);
        return members.empty() ? "" : m_profile.inputShapes(members[0], "|");
    }

    void writeTreeRow(RowId row)
    {
        // Indenting a long chain of rows in full would take space that grows with the square of its length.
        constexpr std::uint32_t kDeepestIndent = 1000;
        const NodeId node = m_report.rows[row].node;
        const auto members = m_report.tree->membersOf(node);
        Cells cells;
        for (const TextColumn& column : m_columns) {
            if (column.figure == Figure::Parameters && !m_isGrouped && !members.empty() &&
                m_profile.ops[members[0]].shape)
                cells.emplace_back(m_profile.strings[m_profile.ops[members[0]].shape]);
            cells.push_back(pair(row, column.figure).append(unitOf(column.figure, " flops")));
        }
        if (selects("device")) {
            if (const auto devices = m_report.devicesOf(node, m_compat && m_isGrouped); !devices.empty())
                cells.push_back(joined(devices));
        }
        if (selects("op_types"))
            cells.push_back(typesCell(node));
        if (selects("occurrence"))
            cells.push_back(m_isGrouped ? "occurrence N/A in code view"
                                        : pair(row, Figure::Runs) + "|" + pair(row, Figure::Ops));
        if (selects("input_shapes"))
            cells.push_back(inputShapesCell(node));
        addOwnCells(row, cells);
        const std::uint32_t depth = m_report.rows[row].depth;
        m_sink.text +=
            depth <= kDeepestIndent ? std::string(std::size_t{2} * depth, ' ') : fmt::format("[depth {}] ", depth);
        m_sink.text += fmt::format("{} ({})\n", unicode::printable(treeName(row)), fmt::join(cells, ", "));
        if (selects(kTensorValueKey))
            m_sink.text += m_report.textOf(node, measureWithKey(kTensorValueKey));
    }

    std::string shareCell(RowId row, Figure figure) const
    {
        const auto percent = [&](const Figures& part) {
            const std::int64_t whole = m_report.total(Report::root())[figure];
            return m_report.total(row)[figure] <= 0 || whole <= 0
                       ? 0
                       : 100.0 * static_cast<double>(part[figure]) / static_cast<double>(whole);
        };
        const std::string_view unit = unitOf(figure, " float_ops");
        const std::string cumulative =
            m_report.rows[row].depth > 1 ? "" : fmt::format("{:.2f}%, ", percent(m_report.total(row)));
        return fmt::format("{:>30}", fmt::format("{}{} ({}{:.2f}%)", show(m_report.self(row), figure), unit, cumulative,
                                                 percent(m_report.self(row))));
    }

    void writeOpRow(RowId row)
    {
        constexpr std::size_t kNameWidth = 25;
        const NodeId node = m_report.rows[row].node;
        const Figures& self = m_report.self(row);
        Cells cells;
        for (const TextColumn& column : m_columns)
            cells.push_back(shareCell(row, column.figure));
        if (selects("device"))
            cells.push_back(joined(m_report.devicesOf(node, m_compat)));
        if (selects("op_types"))
            cells.push_back(joined(m_report.typesOf(node)));
        if (selects("occurrence")) {
            const std::string runs = m_compat ? fmt::format("{}|", m_report.value(self, Figure::Runs)) : "";
            cells.push_back(fmt::format("{:>10}", runs + std::to_string(self[Figure::Ops])));
        }
        addOwnCells(row, cells);
        std::string name = (m_report.rows[row].depth > 1 ? "  " : "") + unicode::printable(m_report.name(row));
        name.resize(std::max(name.size(), kNameWidth), ' ');
        if (!m_compat && name.back() != ' ' && !cells.empty() && !cells[0].starts_with(' '))
            name += ' ';
        m_sink.text += fmt::format("{}{}\n", name, fmt::join(cells, ", "));
        if (selects("input_shapes") && m_report.rows[row].depth == 1)
            writeSignatures(row);
    }

    void writeSignatures(RowId row)
    {
        if (!std::exchange(m_hasSliceShapes, true)) {
            const Period period(m_profile, m_report.options.step, m_report.options.timeRange);
            // A trace states shapes for each slice, whereas a graph states them for each op.
            period.forEachSlice([&](SliceId slice, Ticks ticks) {
                if (const StringId shapes = m_profile.shapesOf(slice))
                    addSlice(m_sliceShapes[m_profile.slices.op[slice]][shapes], m_profile.slices, slice, ticks);
            });
        }
        std::map<std::string, Figures> bySignature;
        for (const OpId op : m_report.opsBelow(row)) {
            const auto ofSlices = m_sliceShapes.find(op);
            if (ofSlices == m_sliceShapes.end()) {
                bySignature[m_profile.inputShapes(op, ",\t")] += (*m_report.opFigures)[op];
                continue;
            }
            for (const auto& [shapes, figures] : ofSlices->second) {
                Figures& sum = bySignature[unicode::printable(m_profile.strings[shapes])];
                sum += figures;
                sum[Figure::Ops] += 1;
            }
        }
        std::vector<std::pair<std::string, Figures>> lines(bySignature.begin(), bySignature.end());
        std::stable_sort(lines.begin(), lines.end(),
                         [](const auto& a, const auto& b) { return a.second[Figure::Runs] > b.second[Figure::Runs]; });
        m_sink.text += '\n';
        for (const auto& line : lines) {
            m_sink.text += fmt::format("input_type: {}\t(run*{}|defined*{})\texec_time: {}\n", line.first,
                                       m_report.value(line.second, Figure::Runs), line.second[Figure::Ops],
                                       show(line.second, Figure::Time));
        }
        m_sink.text += '\n';
    }

    const Report& m_report;
    const Profile& m_profile;
    Sink& m_sink;
    bool m_compat;
    /// True if a row stands for many ops.
    bool m_isGrouped;
    std::vector<TextColumn> m_columns;
    /// Holds the columns of the measures beyond tfprof's that were asked for.
    std::vector<TableColumn> m_further;
    bool m_hasSliceShapes = false;
    std::map<OpId, std::map<StringId, Figures>> m_sliceShapes;
};

} // namespace

void writeText(const Report& report, Sink& sink)
{
    if (report.prediction)
        sink.text += unicode::printable(describe(*report.prediction)) + '\n';
    if (report.view->isTfprofs)
        TextReport(report, sink).write();
    else
        writeGrid(report, sink);
}

} // namespace opscope
