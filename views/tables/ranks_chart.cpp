#include "ranks/heat.h"
#include "views/tables/report_chart.h"
#include "widgets/heat_map.h"
#include "widgets/labels.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"
#include "widgets/row_chart.h"
#include "widgets/theme.h"

#include <QComboBox>
#include <QEvent>

namespace opscope {
namespace {

constexpr double kNanosInMicro = 1000;

/// Gives each of the report's ranks a bar as long as its step, in the order of their names.
RowChart::Content barsOf(const Report& report, std::vector<RankId>& ranks)
{
    const auto slowest = std::ranges::find(report.facts, "slowest_rank", &MeasuredTree::Fact::key);
    const std::string culprit = slowest != report.facts.end() ? slowest->text : "";
    std::map<std::string, RowId, std::less<>> rowOfName;
    for (const RowId row : report.children(Report::root()))
        rowOfName[report.name(row)] = row;

    const Hue computing = canFill(report.profile(), &kKernelsView) ? Hue::GpuCompute : Hue::HostCompute;
    RowChart::Content content{.rest = colors::neutralFill(),
                              .legend = {{tr("compute"), colors::of(computing)},
                                         {tr("exposed communication"), colors::of(Hue::Communication)},
                                         {tr("other"), colors::neutralFill()}},
                              .label = nanosLabel};
    QStringList descriptions;
    for (const RankId rank : jobOf(*report.index).order) {
        const auto row = rowOfName.find(report.profile().rankTitle(rank));
        if (row == rowOfName.end())
            continue;
        const auto microsOf = [&](std::string_view key) {
            return report.figures.valuesOf(kRanksView.ownMeasure(key))->whole[report.rows[row->second].node];
        };
        const double step = std::fmax(microsOf("step_micros"), 0);
        const double compute = std::fmax(microsOf("compute_micros"), 0);
        const double exposed = std::fmax(microsOf("communication_micros"), 0);
        const double wait = microsOf("wait_micros");
        const bool isCulprit = row->first == culprit;
        const auto fill = [&](Hue hue) {
            return colors::tinted(colors::of(hue), culprit.empty() || isCulprit ? 1 : 0.5);
        };
        const QString waits = std::isnan(wait) ? QString() : tr("waits %1").arg(roundTimeText(wait));
        content.rows.push_back({shown(row->first, 40),
                                step * kNanosInMicro,
                                {{0, compute * kNanosInMicro, fill(computing)},
                                 {compute * kNanosInMicro, exposed * kNanosInMicro, fill(Hue::Communication)}},
                                isCulprit ? tr("\u25c0 the others wait") : waits,
                                isCulprit});
        descriptions += tr("%1: %2\n%3 of compute, %4 of exposed communication\n%5")
                            .arg(shown(row->first), timeText(step), timeText(compute), timeText(exposed), waits);
        ranks.push_back(rank);
    }
    content.describe = [descriptions](int row, int /*part*/) { return descriptions[row]; };
    return content;
}

/// Shows a bar for each rank of the table, or a heat map of every rank by every step.
class RanksChart : public ReportChart {
public:
    explicit RanksChart(Workspace& workspace)
        : m_workspace(workspace), m_figure(new QComboBox), m_hint(new ElidedLabel),
          m_bars(new RowChart(Qt::Horizontal | Qt::Vertical)), m_map(new HeatMap)
    {
        m_figure->setObjectName("heatOf");
        m_figure->setAccessibleName(tr("What the chart shows"));
        m_figure->addItems({tr("Time of each rank"), tr("Wait by step"), tr("Compute by step"),
                            tr("Exposed communication by step"), tr("Step times")});
        m_hint->setForegroundRole(QPalette::PlaceholderText);
        m_hint->setFont(fontOf(TextStyle::Small));
        m_bars->setAccessibleName(
            tr("Time of each rank. Enter shows one on the timeline, and Ctrl+Enter compares it."));
        m_map->setAccessibleName(tr("Ranks by steps. Enter shows one on the timeline, and Ctrl+Enter compares it."));
        auto* tools = new QWidget;
        auto* row = new QHBoxLayout(tools);
        row->setContentsMargins(kSnugPx, kTightPx, kSnugPx, kTightPx);
        row->addWidget(m_figure);
        row->addWidget(m_hint, 1);
        QVBoxLayout* column = stackTightly(this, {tools, m_bars, m_map});
        column->setStretch(1, 1);
        column->setStretch(2, 1);

        connect(m_figure, &QComboBox::activated, this, [this](int position) {
            m_workspace.editLooks([position](Looks& looks) {
                looks.heatMap = position == 0 ? std::nullopt : std::optional(static_cast<Heat::Of>(position - 1));
            });
        });
        connect(&workspace, &Workspace::looksChanged, this, &RanksChart::draw);
        connect(m_bars, &RowChart::chosen, this,
                [this](int chosen, int /*part*/, bool isSecond) { choose(chosen, {}, isSecond); });
        connect(m_map, &HeatMap::chosen, this, [this](int chosen, int column, bool isSecond) {
            choose(chosen, m_heat.steps[static_cast<std::size_t>(column)], isSecond);
        });
    }

    bool showReport(std::shared_ptr<const Report> report) override
    {
        m_report = std::move(report);
        if (!m_report) {
            m_bars->showAll();
            m_map->showAll();
        }
        draw();
        return !m_ranks.empty();
    }

    void setCurrentRow(RowId row) override
    {
        if (row && m_report)
            m_firstRank = m_report->name(row);
        showFirstRank();
    }

protected:
    void changeEvent(QEvent* event) override
    {
        if (event->type() == QEvent::PaletteChange && m_report)
            draw();
    }

private:
    /// Returns the heat map's figure, or none for bars. One step is not enough for a heat map.
    std::optional<Heat::Of> figure() const
    {
        return m_report && m_report->profile().steps.size() > 1 ? m_workspace.state().looks.heatMap : std::nullopt;
    }

    /// The rank that holds the others up waits least and communicates least, and otherwise takes longest.
    static bool isLowTelling(Heat::Of of) { return of == Heat::Of::Wait || of == Heat::Of::Communication; }

    /// Returns the rank that a second one would be compared with, or null if none is chosen or the chart lacks it.
    const RankId* firstRank() const
    {
        const auto found = std::ranges::find_if(
            m_ranks, [&](RankId rank) { return m_report->profile().rankName(rank) == m_firstRank; });
        return found == m_ranks.end() ? nullptr : &*found;
    }

    void showFirstRank()
    {
        const RankId* first = firstRank();
        const int position = first != nullptr ? static_cast<int>(first - m_ranks.data()) : -1;
        m_map->setCurrentRow(position);
        m_bars->setCurrentRow(position);
        QString hint = first != nullptr
                           ? tr("Ctrl+click another rank to compare it with %1.").arg(shown(m_firstRank, 40))
                           : tr("Click a rank for its lanes; Ctrl+click two to compare them.");
        if (const std::optional<Heat::Of> of = figure())
            hint.prepend((isLowTelling(*of) ? tr("Red is below the median of %1: the others wait for it. ")
                                            : tr("Red is above the median of %1. "))
                             .arg(roundTimeText(m_heat.medianMicros)));
        m_hint->setText(hint);
    }

    void draw()
    {
        const std::optional<Heat::Of> of = figure();
        m_figure->setCurrentIndex(of ? static_cast<int>(*of) + 1 : 0);
        m_figure->setVisible(m_report && m_report->profile().steps.size() > 1);
        m_bars->setHidden(of.has_value());
        m_map->setHidden(!of);
        m_heat = of ? Heat(m_report->profile(), jobOf(*m_report->index), *of) : Heat();
        m_ranks = m_heat.ranks;
        m_bars->setContent(m_report && !of ? barsOf(*m_report, m_ranks) : RowChart::Content());

        HeatMap::Content content{.values = std::move(m_heat.micros),
                                 .usual = m_heat.medianMicros,
                                 .fullScale =
                                     of && isLowTelling(*of) ? -m_heat.fullScaleMicros : m_heat.fullScaleMicros,
                                 .label = roundTimeText};
        content.rowNames = {static_cast<int>(m_heat.ranks.size()), [this](int row) {
                                return shown(m_report->profile().rankName(m_heat.ranks[static_cast<std::size_t>(row)]),
                                             60);
                            }};
        content.columnNames = {static_cast<int>(m_heat.steps.size()), [this](int column) {
                                   const StepId step = m_heat.steps[static_cast<std::size_t>(column)];
                                   return step ? tr("step %1").arg(m_report->profile().steps[step].number) : tr("all");
                               }};
        m_map->setContent(std::move(content));
        showFirstRank();
    }

    void choose(int row, StepId step, bool isSecond)
    {
        const RankId rank = m_ranks[static_cast<std::size_t>(row)];
        if (const RankId* first = firstRank(); isSecond && first != nullptr && *first != rank)
            return m_workspace.compareRanks(rank, *first);
        m_firstRank = m_report->profile().rankName(rank);
        showFirstRank();
        if (!isSecond)
            m_workspace.showRank(rank, step);
    }

    Workspace& m_workspace;
    QComboBox* m_figure;
    ElidedLabel* m_hint;
    RowChart* m_bars;
    HeatMap* m_map;
    std::shared_ptr<const Report> m_report;
    Heat m_heat;
    /// Lists the ranks in the order in which they are drawn.
    std::vector<RankId> m_ranks;
    /// The chosen rank is kept by name, so that it outlasts a visit to one rank's own trace.
    std::string m_firstRank;
};

} // namespace

ReportChart* newRanksChart(Workspace& workspace)
{
    return new RanksChart(workspace);
}

} // namespace opscope
