#include "ranks/heat.h"
#include "views/tables/report_chart.h"
#include "widgets/heat_map.h"
#include "widgets/labels.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"

#include <QComboBox>

namespace opscope {
namespace {

/// Shows a heat map of ranks by steps. It has every rank and every step, whatever the table's filter.
class RanksChart : public ReportChart {
public:
    explicit RanksChart(Workspace& workspace)
        : m_workspace(workspace), m_figure(new QComboBox), m_hint(new ElidedLabel), m_map(new HeatMap)
    {
        m_figure->setObjectName("heatOf");
        m_figure->setAccessibleName(tr("Figure of the heat map"));
        m_figure->addItems({tr("Wait"), tr("Compute"), tr("Exposed communication"), tr("Step time")});
        m_map->setAccessibleName(tr("Ranks by steps. Enter shows one on the timeline, and Ctrl+Enter compares it."));
        auto* tools = new QWidget;
        auto* row = new QHBoxLayout(tools);
        row->setContentsMargins(8, 0, 6, 3);
        row->addWidget(m_figure);
        row->addWidget(m_hint, 1);
        stackTightly(this, {tools, m_map})->setStretch(1, 1);
        connect(m_figure, &QComboBox::currentIndexChanged, this,
                [this](int position) { chooseFigure(static_cast<Heat::Of>(position)); });
        connect(&workspace, &Workspace::looksChanged, this, [this] {
            m_figure->setCurrentIndex(static_cast<int>(figure()));
            showHeat();
        });
        connect(m_map, &HeatMap::chosen, this, &RanksChart::choose);
    }

    bool showReport(std::shared_ptr<const Report> report) override
    {
        m_report = std::move(report);
        if (m_report && jobOf(*m_report->index).matches.empty() && figure() == Heat::Of::Wait)
            chooseFigure(Heat::Of::Compute);
        showHeat();
        return !m_heat.ranks.empty();
    }

    void setCurrentRow(RowId row) override
    {
        if (row && m_report)
            m_firstRank = m_report->name(row);
        showFirstRank();
    }

private:
    Heat::Of figure() const { return m_workspace.state().looks.heatMap; }

    void chooseFigure(Heat::Of chosen)
    {
        m_workspace.editLooks([chosen](Looks& looks) { looks.heatMap = chosen; });
    }

    /// Returns the rank that a second one would be compared with, or null if none is chosen or this job lacks it.
    const RankId* firstRank() const
    {
        const auto found = std::ranges::find_if(
            m_heat.ranks, [&](RankId rank) { return m_report->profile().rankName(rank) == m_firstRank; });
        return found == m_heat.ranks.end() ? nullptr : &*found;
    }

    void showFirstRank()
    {
        const RankId* first = firstRank();
        m_map->setCurrentRow(first != nullptr ? static_cast<int>(first - m_heat.ranks.data()) : -1);
        m_hint->setText(tr("Orange is above the median of %1, blue below. Click for the timeline; %2.")
                            .arg(timeText(m_heat.medianMicros),
                                 first != nullptr
                                     ? tr("Ctrl+click another rank to compare it with %1").arg(shown(m_firstRank, 40))
                                     : tr("Ctrl+click two ranks to compare them")));
    }

    void showHeat()
    {
        m_heat = m_report ? Heat(m_report->profile(), jobOf(*m_report->index), figure()) : Heat();
        HeatMap::Content content{.values = std::move(m_heat.micros),
                                 .usual = m_heat.medianMicros,
                                 .fullScale = m_heat.fullScaleMicros,
                                 .label = timeText};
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

    void choose(int row, int column, bool isSecond)
    {
        const RankId rank = m_heat.ranks[static_cast<std::size_t>(row)];
        if (const RankId* first = firstRank(); isSecond && first != nullptr && *first != rank)
            return m_workspace.compareRanks(rank, *first);
        m_firstRank = m_report->profile().rankName(rank);
        showFirstRank();
        if (!isSecond)
            m_workspace.showRank(rank, m_heat.steps[static_cast<std::size_t>(column)]);
    }

    Workspace& m_workspace;
    QComboBox* m_figure;
    ElidedLabel* m_hint;
    HeatMap* m_map;
    std::shared_ptr<const Report> m_report;
    Heat m_heat;
    /// The chosen rank is kept by name, so that it outlasts a visit to one rank's own trace.
    std::string m_firstRank;
};

} // namespace

ReportChart* newRanksChart(Workspace& workspace)
{
    return new RanksChart(workspace);
}

} // namespace opscope
